"""What a study of a training set found, as plain values and as sentences."""

from typing import Any

from spike_core.base.errors import listing
from spike_core.study.study import Study
from spike_core.study.variants import ChannelWorth, Effect

_WORTH_MORE_DATA = 0.02  # gained from the second half of the data
_WEAK = 0.15  # below the accuracy


def advice(study: Study) -> dict[str, Any]:
    estimate, suspects, curve = study.estimate(), study.mislabelled(), study.learning_curve()
    channels, windows = study.channels(), study.windows()
    remarks = estimate.sentences(study.method)
    if suspects:
        remarks.append(f"Check the labels of {len(suspects)}: first, {suspects[0]}.")
    weak = [name for name, share in estimate.recall.items() if share < estimate.accuracy - _WEAK]
    remarks += filter(None, [_on_data(curve, weak), _on_channels(channels), _on_windows(windows)])
    by_recording = [] if study.segments else sorted(study.by_recording(), key=lambda pair: pair[1])
    return {
        "accuracy": estimate.accuracy,
        "accuracy_margin": estimate.margin,
        "accuracy_of_commonest": estimate.commonest,
        "window_s": study.window / study.settings.tick_rate,
        "per_class": [{"class": name, "recall": share} for name, share in estimate.recall.items()],
        "per_recording": [{"recording": name, "accuracy": share} for name, share in by_recording],
        "probably_mislabelled": [suspect._asdict() for suspect in suspects],
        "per_channel": [
            {
                "channel": name,
                "gain_without": without.gain,
                "beyond_chance": without.clear,
                "gain_alone": alone.gain,
            }
            for name, (without, alone) in channels.items()
        ],
        "per_window": [
            {"window_s": s, "gain": effect.gain, "beyond_chance": effect.clear}
            for s, effect in windows.items()
        ],
        "learning_curve": [{"share": share, "accuracy": own} for share, own in curve.items()],
        "remarks": remarks,
    }


def _on_data(curve: dict[float, float], weak: list[str]) -> str:
    half = min(curve, key=lambda share: abs(share - 0.5))
    if half == 1:
        return ""
    gain = curve[1.0] - curve[half]
    found = f"{half:.0%} of them give {curve[half]:.1%}, and all give {curve[1]:.1%}"
    if gain < _WORTH_MORE_DATA:
        return f"More recordings like these would help little: {found}."
    first = f" Record {listing(weak)} first." if weak else ""
    return f"More recordings would probably help: {found}.{first}"


def _on_channels(channels: dict[str, ChannelWorth]) -> str:
    if not channels:
        return ""
    clear = {name: own.without.gain for name, own in channels.items() if own.without.clear}
    needed = sorted((name for name in clear if clear[name] < 0), key=clear.__getitem__)
    harmful = [name for name in clear if clear[name] > 0]
    best = max(channels, key=lambda name: channels[name].alone.gain)
    return " ".join(
        [
            f"The accuracy needs {listing(needed)}." if needed else "No one channel is needed.",
            f"The best alone is {best}.",
            *([f"It is higher without {listing(harmful)}."] if harmful else []),
        ]
    )


def _on_windows(windows: dict[float, Effect]) -> str:
    better = {s: effect.gain for s, effect in windows.items() if effect.clear and effect.gain > 0}
    if not better:
        return "No other window is clearly better." if windows else ""
    best = max(better, key=better.__getitem__)
    return (
        f"Try --set window_s={best:.3g}, which gains {100 * better[best]:.1f} points. "
        "A label follows a change after about a window."
    )
