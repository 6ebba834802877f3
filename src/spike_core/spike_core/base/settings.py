"""The settings of a model. The nodes' own are in node_settings.py."""

from dataclasses import dataclass

from spike_core.base import limits
from spike_core.base.schema import Settings, setting

ENCODERS = (
    "resonator",
    "reservoir",
    "population",
    "population-optimized",
    "skip",
    "rate",
    "interval",
    "first-spike",
)
TOPOLOGIES = ("simple", "esn", "cyclic", "hierarchical", "modular", "distance")


@dataclass(frozen=True)
class QuestionSettings(Settings):
    """What both the encoder and the network are built for."""

    events: bool = setting(
        False, "Lessons and labels hold events, such as bumps. The class `none` is background."
    )


@dataclass(frozen=True)
class EncoderSettings(QuestionSettings):
    """How an encoder is built. A model keeps the values that it was built with."""

    encoder: str = setting("resonator", "The spike code.", choices=ENCODERS)
    tick_rate: float = setting(
        0.0, "Ticks per second. 0 takes the fastest sensor's rate.", 0, limits.TICK_RATE
    )
    window_s: float = setting(
        0.0,
        "Length of a stream's patterns. Longer is steadier and slower. 0 is 2 s, "
        "or less for brief labels in training.",
        0,
        3600,
    )
    neurons: int = setting(
        0,
        "Resonator or population neurons. "
        "0 is 768 resonators (192 in a cold start for events), or 4 per channel.",
        0,
        limits.NEURONS - limits.CHANNELS,
    )
    fit: str = setting(
        "learned",
        "In training, resonators are `selected` from a bank, then `learned` by SOLSA.",
        choices=("learned", "selected", "random"),
    )
    density: float = setting(
        0.0,
        "The largest share of resonators that fire per tick, on average. "
        "0 keeps `spikes` smaller than an `Imu` topic.",
        0,
        1,
    )
    skip: bool = setting(True, "Add a line per channel that fires above its usual level.")
    topology: str = setting("simple", "The reservoir's wiring.", choices=TOPOLOGIES)
    slots: int = setting(8, "Time slots per tick in the rate and first-spike codes.", 2, 256)
    mounting: str = setting(
        "fixed",
        "Training makes a model ignore the sensor's heading, or its whole orientation.",
        choices=("fixed", "any-heading", "any"),
    )
    seed: int = setting(0, "Seed of everything random.", 0, 2**31 - 1)


@dataclass(frozen=True)
class HardwareSettings(Settings):
    """The device that an encoder runs on: its one knob, and imperfections to simulate."""

    threshold_scale: float = setting(
        1.0, "Scales the encoder's thresholds. Higher gives fewer spikes.", 0.01, 100, live=True
    )
    weight_mismatch: float = setting(0.0, "Relative error of each encoder weight.", 0, 1)
    threshold_noise: float = setting(0.0, "Relative noise on each threshold, per tick.", 0, 1)
    weight_bits: int = setting(0, "Precision of the encoder's weights. 0 is float32.", 0, 24)


@dataclass(frozen=True)
class NetworkSettings(QuestionSettings):
    """How a network is built and how it learns."""

    loss: str = setting(
        "auto",
        "`step` is the paper's per-tick error. `auto` is `pooled`, unless the encoder learns too.",
        choices=("auto", "pooled", "step"),
    )
    hidden: tuple[int, ...] = setting(
        (),
        "Neurons per hidden layer. 0 is none. Unset is 100, 100 for `step`. For `pooled` it is 128 "
        "behind an encoder of up to 128 lines, and 32 behind a larger one.",
        0,
        4096,
        item=int,
    )
    learning_rate: float = setting(0.001, "Size of SOLSA's weight updates.", 0, 1, live=True)
    epochs: int = setting(
        -1, "Passes of SOLSA in training. -1 fits them to the amount of data.", -1, 100_000
    )
    updates: int = setting(8, "With `step`, scheduled updates before a sequence ends.", 0, 32)
    early_stop: bool = setting(True, "With `step`, leave a sequence once it is surely right.")
    learn_filters: bool = setting(True, "With `step`, learn each layer's alpha and beta.")
    regularise: bool = setting(
        True, "With `step`, train with weight decay, flipped spikes and random starts."
    )


@dataclass(frozen=True)
class LabelSettings(Settings):
    """How scores become labels."""

    smoothing: float = setting(
        -1.0,
        "Seconds over which a stream's scores are averaged. Below 0 is a tenth of the window.",
        -1,
        600,
        live=True,
    )
    min_confidence: float = setting(0.0, "Below this, the label is unknown.", 0, 1, live=True)
    check_sensor: bool = setting(
        True, "While the sensor differs from training, the status is `CHANGED`.", live=True
    )
    max_novelty: float = setting(
        1.0,
        "Above this, the label is unknown. Taught input seldom passes 1.",
        0,
        1e6,
        live=True,
    )
    false_alarms_per_hour: float = setting(
        1.0,
        "How often background may give an event, or normal input an alarm. Higher finds more.",
        0.001,
        10_000,
        live=True,
    )
