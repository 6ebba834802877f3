"""Format 2: a sensor's profile. The quoted names are the format."""

from spike_core.checks.profile import Profile
from spike_core.formats.archive import Tree, count, flag, number


def write_profile(profile: Profile | None) -> Tree | None:
    if profile is None:
        return None
    return {
        "ticks": profile.ticks,
        "segments": profile.segments,
        "fixed_mounting": profile.fixed_mounting,
        "scales": profile.scales,
        "typical": profile.typical,
        "tolerances": profile.tolerances,
        "limit": profile.limit,
        "slant_merit": profile.slant_merit,
    }


def read_profile(tree: Tree | None) -> Profile | None:
    if tree is None:
        return None
    return Profile(
        ticks=count(tree["ticks"]),
        segments=flag(tree["segments"]),
        fixed_mounting=flag(tree["fixed_mounting"]),
        scales=tree["scales"],
        typical=tree["typical"],
        tolerances=tree["tolerances"],
        limit=number(tree["limit"]),
        slant_merit=number(tree["slant_merit"]),
    )
