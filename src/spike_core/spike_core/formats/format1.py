"""Format 1, which held the kernels' packed arrays, as the tree of format 2."""

import math
from itertools import pairwise

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.formats.archive import Tree

_BANK_ROWS = "pole_real pole_imag read_real read_imag difference envelope level spread charge"
_MODES = 16
_MOMENT_MEMORY = 0.999


def to_format_2(tree: Tree) -> Tree:
    content = tree["content"]
    if content["part"] == "Frontend":
        return {"encoder": _frontend(content)}
    learner = content["learner"]
    model = {key: content[key] for key in ("classes", "segments", "lessons")}
    model["settings"] = content["settings"] | {"events": False}
    model["also_normal"] = []
    model["shares_encoder"] = False
    model["encoder"] = _frontend(content["frontend"])
    model["network"] = _step(learner) if learner["part"] == "StepLearner" else _pooled(learner)
    return {"model": model}


def _frontend(old: Tree) -> Tree:
    mean, scale = old["norm"]
    return {key: old[key] for key in ("hardware", "channels", "revision")} | {
        "settings": old["settings"] | {"fit": "random", "events": False},
        "channel_mean": mean,
        "channel_scale": scale,
        "window_ticks": old["window"],
        "origin": old["identity"],
        "ros_units": False,
        "neurons": _neurons(old["encoder"]),
    }


def _neurons(old: Tree) -> Tree:
    if old["part"] == "Resonators":
        rows = dict(zip(_BANK_ROWS.split(), old["bank"], strict=True))
        return {"kind": "resonators", "mix": old["mix"], **rows}
    if old["part"] == "Reservoir":
        weights = old["weights"]
        channels = len(weights) - weights.shape[1] - 1
        return {
            "kind": "reservoir",
            "incoming": weights[:channels],
            "recurrent": weights[channels:-1],
            "bias": weights[-1],
            "delay_ticks": old["delays"][:-1],
            "outputs": int(old["delays"][-1]),
            "squash": old["squash"],
        }
    if old["part"] == "Population":
        return {"kind": "population", **_layers_and_optimizer(old["layers"], old["moments"])}
    return {"kind": "code", **old}


def _step(old: Tree) -> Tree:
    network = old["network"]
    return {
        "kind": "step",
        **_layers_and_optimizer(network["layers"], old["moments"]),
        "leak": network["leak"],
        "sharpness": network["sharpness"],
        "schedule": old["schedule"],
        "updates": _updates(old["moments"]),
    }


def _pooled(old: Tree) -> Tree:
    network = old["network"]
    leaks, mean, scale = network["lines"]
    sharpness, usual, tolerance, leak = network["constants"][:4].tolist()
    bias = network["constants"][4:]
    classes, lines = len(bias), len(leaks)
    expect("readout", network["readout"], 3 * classes + _MODES, max(lines, _MODES + 1))
    rows = np.ascontiguousarray(network["readout"][:, :lines])
    weights, means, modes, _ = np.split(rows, [classes, 2 * classes, 2 * classes + _MODES])
    base = None
    if len(old["base"]):  # it had no rows for classes that were taught later
        padded = np.pad(old["base"], ((0, classes - len(old["base"])), (0, 0)))
        base = {
            "weights": padded[:, :-1].copy(),
            "bias": padded[:, -1].copy(),
            "sharpness": sharpness,
        }
    return {
        "kind": "pooled",
        "pooling": {"leaks": leaks, "pools": 1, "ordered": False},
        "readout": {
            "mean": mean,
            "scale": scale,
            "weights": weights,
            "bias": bias,
            "gains": np.ones(classes, f32),
            "sharpness": sharpness,
        },
        "novelty": {"means": means, "modes": modes, "usual": usual, "tolerance": tolerance},
        "hidden": [_layers_and_optimizer(network["layers"], old["moments"])],
        "head": _head(network["head"], leak, old["head_moments"]),
        "rehearsal": {
            "serials": np.zeros(0, np.int64),
            "ticks": np.zeros(0, np.int64),
            "spikes": np.zeros((0, network["layers"]["sizes"][0]), np.uint8),
        },
        "line_channels": np.zeros(lines, np.int64),
        "extremes": [None] * classes,
        "memory": _memory(old["memory"]),
        "base": base,
        "penalty": old["penalty"],
        "fit": None,
    }


def _head(rows: Array, leak: float, moments: Array) -> Tree:
    """It read the rates less the usual ones, and was added to the readout as it stood."""
    weights, usual_rates = rows[:-1], rows[-1]
    gathered = moments[:, -1]
    return {
        "pooling": {"leaks": np.full(len(usual_rates), leak, f32), "pools": 1, "ordered": False},
        "weights": weights,
        "bias": -weights @ usual_rates,
        "gain": 1.0,
        "readout_gain": 1.0,
        "usual_rates": usual_rates,
        "learned": 0.0,  # it has not learned to label alone
        # The last column stands for the bias's mean square, which makes its first steps small.
        "optimizer": {"mean_squares": moments, "gathered": gathered},
    }


def _memory(old: Tree) -> Tree:
    count = len(old["labels"])
    return {key: old[key] for key in ("labels", "lessons", "streamed")} | {
        "levels": np.rint(old["features"].astype(f32) * 255).astype(np.uint8),
        "serials": np.arange(count),
        "sources": old["lessons"],
        "places": np.arange(count),
        "optimism": np.zeros(count, f32),
    }


def _layers_and_optimizer(old: Tree, moments: Array) -> Tree:
    sizes = old["sizes"].tolist()
    optimizer = {"mean_squares": _layers(sizes, moments[:-1]), "gathered": float(moments[-1])}
    return {"layers": _layers(sizes, old["params"]), "optimizer": optimizer}


def _layers(sizes: list[int], flat: Array) -> list[Tree]:
    layers = []
    for inputs, neurons in pairwise(sizes):
        weights, bias, (alpha, beta), flat = np.split(
            flat, np.cumsum([inputs * neurons, neurons, 2])
        )
        weights = weights.reshape(inputs, neurons)
        layers.append(
            {"weights": weights, "bias": bias, "alpha": float(alpha), "beta": float(beta)}
        )
    if len(flat):
        raise ValueError("the layers do not fit their sizes")
    return layers


def _updates(moments: Array) -> int:
    """Format 1 kept no count, but the last moment is 1 - 0.999^count."""
    return round(math.log(max(1 - float(moments[-1]), 1e-6), _MOMENT_MEMORY))
