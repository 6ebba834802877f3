"""Format 2: the settings that a file keeps, under their public names."""

from spike_core.base.schema import Group, Settings
from spike_core.base.settings import EncoderSettings, HardwareSettings, NetworkSettings
from spike_core.formats.archive import Tree

_SAVED: dict[type[Settings], str] = {
    EncoderSettings: (
        "events encoder tick_rate window_s neurons fit density skip topology slots mounting seed"
    ),
    HardwareSettings: "threshold_scale weight_mismatch threshold_noise weight_bits",
    NetworkSettings: (
        "events loss hidden learning_rate epochs updates early_stop learn_filters regularise"
    ),
}


def write_settings(settings: Settings) -> Tree:
    return {name: getattr(settings, name) for name in _SAVED[type(settings)].split()}


def read_settings(tree: Tree, group: type[Group]) -> Group:
    return group(**{name: tree[name] for name in _SAVED[group].split()})
