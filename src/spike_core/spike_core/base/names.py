"""When two names of classes look like one."""

import unicodedata


def folded(name: str) -> str:
    """Without its case, spacing, Unicode form and final full stop."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    # The category Cf holds what has no width, such as a byte order mark.
    seen = "".join(c for c in plain if not c.isspace() and unicodedata.category(c) != "Cf")
    return seen.rstrip(".")
