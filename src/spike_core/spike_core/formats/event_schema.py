"""Format 2: what events add to the default network. The quoted names are the format."""

from spike_core.formats.archive import Tree, number
from spike_core.formats.pooled_schema import read_pooled, write_pooled
from spike_core.learning.event_memory import Notes
from spike_core.learning.events import EventLearner
from spike_core.network.peaks import Peaks
from spike_core.network.trigger import Experience


def write_events(learner: EventLearner) -> Tree:
    notes, training = learner.notes, learner.from_training
    return write_pooled(learner) | {
        "notes": {
            "peaks": notes.peaks,
            "lengths": notes.lengths,
            "evidence": notes.evidence,
            "misnamed": notes.misnamed,
            "background_s": learner.background_s,
        },
        "training": {
            "peaks": training.background.heights,
            "background_s": training.background.seconds,
            "evidence": training.events,
            "lengths": training.lengths,
            "misnamed": training.misnamed,
        },
    }


def read_events(tree: Tree, window: int) -> EventLearner:
    notes, training = tree["notes"], tree["training"]
    peaks = Peaks(training["peaks"], number(training["background_s"]))
    return EventLearner(
        **vars(read_pooled(tree, window)),
        notes=Notes(notes["peaks"], notes["lengths"], notes["evidence"], notes["misnamed"]),
        from_training=Experience(
            peaks, training["evidence"], training["lengths"], training["misnamed"]
        ),
        background_s=number(notes["background_s"]),
    )
