"""Events and alarms in words."""

from spike_core.base.errors import listing, printable
from spike_core.learning.events import EventLearner
from spike_core.learning.model import Model
from spike_core.network.answers import Event
from spike_core.network.decision import UNKNOWN_NAME
from spike_core.network.peaks import HOUR_S


def caption(event: Event) -> str:
    if event.name == UNKNOWN_NAME:
        behind = f" in {listing(event.channels)}" if event.channels else ""
        return printable(f"alarm: something is off{behind}")
    delay_ms = (event.stamp_ns - event.start_ns) / 1e6
    return printable(
        f"event: {event.name} {event.confidence:.0%}, {delay_ms:.0f} ms after it began"
    )


def expectations(model: Model, false_alarms_per_hour: float) -> list[str]:
    """What held-out data says of a model of events or alarms, in sentences."""
    sentences = []
    if isinstance(model.learner, EventLearner) and len(model.classes) > 1:
        experience = model.learner.experience
        level, background = experience.level(false_alarms_per_hour), experience.background
        passing, false = (experience.events > level).sum(), (background.heights > level).sum()
        sentences.append(
            f"held out, {passing} of {len(experience.events)} events pass the level, and {false} "
            f"peaks in {60 * background.seconds / HOUR_S:.3g} min of background"
        )
    if shortfall := model.shortfall(false_alarms_per_hour):
        sentences.append(shortfall)
    return sentences
