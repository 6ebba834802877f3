"""The nodes' own settings, and which groups each node takes."""

from dataclasses import dataclass

from spike_core.base import limits
from spike_core.base.schema import Settings, setting
from spike_core.base.settings import (
    EncoderSettings,
    HardwareSettings,
    LabelSettings,
    NetworkSettings,
)


@dataclass(frozen=True)
class CommonSettings(Settings):
    model: str = setting("", "The model file. Empty starts from nothing.")
    wait_for: tuple[str, ...] = setting(
        (),
        "Start only once these nodes, named from the namespace, listen, so that they miss nothing.",
        item=str,
    )
    executor: str = setting(
        "auto",
        "`auto` takes rclpy's faster events executor where there is one.",
        choices=("auto", "single"),
    )


@dataclass(frozen=True)
class FrozenSettings(Settings):
    frozen: bool = setting(
        False, "Run exactly `model`: nothing is resumed, and nothing changes it."
    )


@dataclass(frozen=True)
class InputSettings(Settings):
    topics: tuple[str, ...] = setting(
        (),
        "Inputs, each `topic` or `topic:field`. Unset takes the model's, or else any known sensor.",
        item=str,
    )
    clock: str = setting(
        "stamp",
        "`stamp` lays ticks on message stamps. `node` samples and holds on a timer.",
        choices=("stamp", "node"),
    )
    timeout_s: float = setting(
        0.5, "A sensor that is silent for this long, and for 3 of its periods, is stale.", 0.001, 5
    )
    reliability: str = setting(
        "auto",
        "QoS of the inputs. `auto` is reliable only if every publisher is.",
        choices=("auto", "reliable", "best_effort"),
    )
    queue_depth: int = setting(5000, "Messages that may wait on each input.", 1, 100_000)
    corrections: tuple[str, ...] = setting(
        (),
        "For a [changed sensor](trust.md#correcting-it): `CHANNELS scale FACTOR`, "
        "`CHANNELS offset AMOUNT` or `rotate ROLL PITCH YAW`.",
        item=str,
    )
    calibration_s: float = setting(
        5.0, "With no model, the input watched before encoding.", 0.01, 60
    )


@dataclass(frozen=True)
class BridgeSettings(Settings):
    port: str = setting(
        "", "The chip's serial device, or a pyserial URL such as `socket://HOST:PORT`."
    )
    baud: int = setting(115200, "Bits per second of the serial port.", 50, 20_000_000)
    frame_id: str = setting("", "The sensor's frame, which the labels carry.")


@dataclass(frozen=True)
class TeachingSettings(Settings):
    learn: bool = setting(True, "Whether lessons change the model.", live=True)
    teach_label: str = setting(
        "",
        "Teach whatever is happening as this class. A break in the data, or `hold_s`, clears it.",
        live=True,
    )
    hold_s: float = setting(
        120.0, "The longest that the next `teach_label` is taught.", 0.1, 86400, live=True
    )
    learn_from_bags: bool = setting(
        False, "Take the lessons that a played bag or the replay publishes.", live=True
    )
    history_s: float = setting(60.0, "How far back a lesson may reach.", 0.01, 86400)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.teach_label:
            limits.check_classes([self.teach_label])


@dataclass(frozen=True)
class KeepingSettings(Settings):
    model_dir: str = setting(
        "", "The only folder that autosave, `save` and `load` use. Empty is `~/.ros/spike`."
    )
    autosave_s: float = setting(
        10.0,
        "Lessons are saved at once. The whole model is saved this long after one.",
        0.05,
        86400,
        live=True,
    )
    autosave_tag: str = setting("", "Keeps these autosaves apart from those with another tag.")
    resume: bool = setting(True, "Go on from what was taught on top of `model` in earlier runs.")


@dataclass(frozen=True)
class OutputSettings(Settings):
    label_every: int = setting(
        1, "Publish a stream's label at every n-th tick.", 1, 100_000, live=True
    )
    stale_after_s: float = setting(
        1.0,
        "With no spikes for this long, and for 3 ticks, the label is stale.",
        0.1,
        3600,
        live=True,
    )


@dataclass(frozen=True)
class ReplaySettings(Settings):
    dataset: str = setting("", "A file, a bag, or a dataset's folder.")
    msg: tuple[str, ...] = setting(
        (), "`.msg` files or folders, for types that a folder's bags do not define.", item=str
    )
    split: str = setting(
        "test", "The part of a dataset's folder to play.", choices=("test", "train")
    )
    rate: float = setting(1.0, "Speed, as a multiple of real time.", 0.001, 10_000, live=True)
    loop: bool = setting(False, "Start again at the end.", live=True)
    sample_rate: float = setting(
        0.0, "Of tables and arrays. 0 takes the file's, or else the model's.", 0, limits.TICK_RATE
    )
    time_column: str = setting("", "Of a table, by name or by number from 1.")
    time_unit: str = setting("", "Of that column: s, ms, us, ns, or a number of seconds.")
    label_column: str = setting("", "Of a table, or none.")
    keep_columns: tuple[str, ...] = setting(
        (), "Columns that are channels, whatever they look like.", item=str
    )
    drop_columns: tuple[str, ...] = setting((), "Columns to leave out.", item=str)
    text_encoding: str = setting("", "Of text files that are not UTF-8.")
    keep_units: bool = setting(False, "Do not convert the g or deg/s in a table's header.")
    wait_s: float = setting(30.0, "The longest wait for subscribers before playing.", 0, 3600)
    publish_clock: bool = setting(False, "Publish the data's time on `/clock`.")


@dataclass(frozen=True)
class ViewSettings(Settings):
    until_done: bool = setting(False, "Print the accuracy and exit when the replay has ended.")


NODES: dict[str, tuple[type[Settings], ...]] = {
    "encoder": (CommonSettings, FrozenSettings, InputSettings, EncoderSettings, HardwareSettings),
    "bridge": (CommonSettings, BridgeSettings),
    "classifier": (
        *(CommonSettings, FrozenSettings, TeachingSettings, LabelSettings),
        *(OutputSettings, KeepingSettings, NetworkSettings),
    ),
    "replay": (CommonSettings, ReplaySettings),
    "view": (ViewSettings,),
}
ALL_GROUPS = tuple(dict.fromkeys(group for groups in NODES.values() for group in groups))
