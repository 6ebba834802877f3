"""For each part of the C source in the folder `c`, the numbers that go into it."""

from typing import Any

import numpy as np

from spike_core.encoders.frontend import Frontend
from spike_core.encoders.integer import IntegerEncoder
from spike_core.encoders.integer_lif import IntegerLif
from spike_core.encoders.integer_resonators import IntegerResonators
from spike_core.encoders.slots import BACKLOG, Slots
from spike_core.export import frames
from spike_core.export.c_text import filled, names, rows
from spike_core.export.chip import Chip
from spike_core.export.tables import MOST_WEIGHT, IntegerNetwork, Layers
from spike_core.export.twin_novelty import ROOTS
from spike_core.export.watch_tables import MODES

Values = dict[str, Any]


def parts(chip: Chip, link: Frontend, slots: Slots) -> dict[str, Values]:
    """By file name, in the order in which they are joined."""
    frontend = chip.model.frontend
    encoder = frontend.encoder
    assert isinstance(encoder, IntegerEncoder)
    inputs, neurons = encoder.inputs, encoder.neurons
    found: dict[str, Values] = {
        "common.c": {
            "channel_names": names(frontend.channels),
            "class_names": names(chip.model.classes),
        },
        "inputs.c": {"channels": rows(_zip(inputs.low, inputs.high, inputs.gain, inputs.start))},
    }
    if isinstance(neurons, IntegerLif):
        table = rows(_zip(neurons.bias, neurons.incoming, neurons.recurrent))
        found["lif.c"] = {"reservoir": int(neurons.reservoir), "neurons": table}
    else:
        found["resonators.c"] = _resonators(neurons)
    found["link.c"] = _link(link.identity, slots)
    if chip.network.layers.outputs:
        found["layers.c"] = _layers(chip.network.layers)
    return found | _classifier(chip.network)


def _resonators(bank: IntegerResonators) -> Values:
    kinds = 2 * bank.envelope + bank.difference
    even = np.pad(bank.mix, [(0, 0), (0, bank.mix.shape[1] % 2)])
    pairs = [[f"PAIR({a}, {b})" for a, b in mix.reshape(-1, 2)] for mix in even]
    filters = (
        bank.pole_real,
        bank.pole_imag,
        np.where(bank.envelope, bank.below, bank.read_real),
        bank.read_imag,
    )
    table = _zip(pairs, *filters, bank.level, range(len(kinds)), bank.charge)
    return {
        "shift": bank.shift,
        "waves_end": np.count_nonzero(kinds < 1),
        "change_waves_end": np.count_nonzero(kinds < 2),
        "envelopes_end": np.count_nonzero(kinds < 3),
        "any_below": int(bank.below.any()),
        "resonators": rows(table[n] for n in np.argsort(kinds, kind="stable")),
    }


def _link(identity: int, slots: Slots) -> Values:
    return {
        "version": frames.VERSION,
        "identity": f"0x{identity:016x}",
        "crc_start": f"0x{frames.crc_start(identity):04x}",
        "stride": slots.stride,
        "most_tally": BACKLOG * slots.stride,
        "frame_ticks": slots.frame_ticks,
        "sequences": frames.sequences(slots),
        "hello_every": frames.HELLO_EVERY,
        "steps": filled(slots.steps),
    }


def _layers(layers: Layers) -> Values:
    return {
        "layers": len(layers.sizes) - 1,
        "widest": layers.sizes[1:].max(),
        "sum_type": "int16_t" if layers.sizes[:-1].max() * MOST_WEIGHT < 2**15 else "int32_t",
        "layer_sizes": filled(layers.sizes),
        "hidden": filled(_zip(layers.bias, layers.gain, layers.alpha)),
        "synapses": filled(layers.weights),
    }


def _classifier(network: IntegerNetwork) -> dict[str, Values]:
    pools, readout = network.pools, network.readout
    weights = readout.weights.reshape(readout.scale.size, -1)
    return {
        "pooling.c": {
            "roots": pools.roots,
            "ordered": int(pools.ordered),
            "leaks": rows(pools.leaks),
        },
        "readout.c": {
            "shift": readout.shift,
            "features": filled(_zip(readout.scale.ravel(), weights)),
            "classes": filled(_zip(readout.gain, readout.bias)),
            "root_table": filled(ROOTS),
        },
        **_unknown(network),
        "decision.c": network.decision._asdict(),
        **_watcher(network),
        "classifier.c": {},
    }


def _unknown(network: IntegerNetwork) -> dict[str, Values]:
    novelty, ranges, found = network.novelty, network.ranges, {}
    if lines := len(novelty.scale):
        spreads = rows(_zip(novelty.scale, novelty.means, novelty.modes))
        found["novelty.c"] = novelty._asdict() | {
            "lines": lines,
            "modes": MODES,
            "spreads": spreads,
        }
    if len(ranges.gains):
        found["ranges.c"] = {
            "groups": len(ranges.gains),
            "settling": ranges.settling,
            "ranges": filled(_zip(ranges.channels, ranges.low, ranges.high)),
            "gains": filled(ranges.gains),
        }
    return found


def _watcher(network: IntegerNetwork) -> dict[str, Values]:
    events = network.events
    if len(events.precisions):
        return {"events.c": events._asdict() | {"precisions": filled(events.precisions)}}
    return {"alarm.c": network.alarm._asdict()} if network.alarm.hold else {}


def _zip(*columns: Any) -> list[tuple[Any, ...]]:
    return list(zip(*columns, strict=True))
