"""The single runs behind the paper's experiments."""

import json
import subprocess
import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.datasets import label_of, resampled, samples_of, segments, shuffled
from benchmarks.runner import ROOT
from spike_core import evaluate, train
from spike_core.base.config import read_config
from spike_core.baselines.bptt import BpttTrainer
from spike_core.learning.model import Model
from spike_core.session.local import adapt

VARIANTS: dict[str, dict[str, Any]] = {
    "reservoir": {},
    "population": {"encoder": "population"},
    "population-optimized": {"encoder": "population-optimized"},
    "reservoir-no-skip": {"skip": False},
    "population-no-skip": {"encoder": "population", "skip": False},
    "skip": {"encoder": "skip"},
    **{
        name: {"topology": name, "skip": False}
        for name in ("esn", "cyclic", "hierarchical", "modular", "distance")
    },
}
SHARES = (0.5, 0.75, 1.0, 1.25, 1.5)
FAULTS = {"weight_mismatch": 0.3, "threshold_noise": 0.3, "weight_bits": 3}
PASSES = 3
_LSTM_TICKS = 8_000_000  # an LSTM updates once per batch, so it gets more passes
_BPTT_RATE = 0.00025  # its best on validation splits


def snn(options: Namespace, name: str, variant: str, seed: int) -> dict[str, Any]:
    training, test = segments(name, options)
    model = train(training, _settings(options, seed) | VARIANTS[variant])
    result = {"accuracy": evaluate(model, test).accuracy}
    if variant == "reservoir":
        result |= _hardware_variation(options, name, model, seed)
    if variant == "population-optimized":
        result |= _timing_variation(options, name, model, seed)
    return result


def lstm(options: Namespace, name: str, size: str, seed: int) -> dict[str, Any]:
    import torch

    from spike_core.baselines.fitting import fit, predict
    from spike_core.baselines.lstm import Lstm, lstm_sizes

    torch.manual_seed(seed)
    training, test = segments(name, options)
    model = _untrained(options, name, seed)
    (mean, scale), layers = model.frontend.norm, model.learner.network.layers
    trainable = sum(weights.size + filters.size for weights, _, filters in layers.views())
    hidden = lstm_sizes(len(mean), len(model.classes), trainable)[size == "high"]
    module = Lstm(len(mean), hidden, len(model.classes))
    inputs = [(samples_of(recording) - mean) / scale for recording in training]
    epochs = 10 if options.quick else min(200, _LSTM_TICKS // sum(map(len, inputs)))
    fit(module, inputs, _labels(model, training), epochs, 0.01, seed)
    stretched = (resampled(test, share) for share in SHARES)
    guesses = (predict(module, [(samples_of(r) - mean) / scale for r in x]) for x in stretched)
    fixed = [float(np.mean(guess == _labels(model, test))) for guess in guesses]
    return {"accuracy": fixed[SHARES.index(1.0)], "fixed": fixed}


def bptt(options: Namespace, name: str, seed: int) -> dict[str, Any]:
    """SOLSA's training with BPTT's gradient, and one update per sequence."""
    training, test = segments(name, options)
    model = _untrained(options, name, seed)
    values = {"epochs": -1} | _settings(options, seed) | {"learning_rate": _BPTT_RATE}
    sequences = list(zip(map(samples_of, training), _labels(model, training), strict=True))
    layers = model.learner.network.layers
    trainer = BpttTrainer(layers, model.frontend, model.settings.updated(values), sequences)
    for epoch in range(trainer.epochs):
        trainer.run(epoch)
    return {"accuracy": evaluate(model, test).accuracy}


def peak_memory(options: Namespace, method: str, ticks: int, seed: int) -> int:
    command = [sys.executable, "-m", "benchmarks.peak_memory", method, str(ticks), str(seed)]
    return json.loads(subprocess.check_output(command, cwd=ROOT))


def _hardware_variation(options: Namespace, name: str, model: Model, seed: int) -> dict[str, Any]:
    training, test = segments(name, options)
    encoders = [_untrained(options, name, other).frontend for other in range(options.seeds)]
    crossed = [evaluate(replace(model, frontend=encoder), test).accuracy for encoder in encoders]
    faulty = {}
    for fault, size in FAULTS.items():
        frontend = replace(model.frontend, hardware=model.frontend.hardware.updated({fault: size}))
        faulty[fault] = evaluate(replace(model, frontend=frontend), test).accuracy
    recovery = []
    for done in range(PASSES):
        model = adapt(
            model, shuffled(training, done), frontend=encoders[(seed + 1) % len(encoders)]
        )
        recovery.append(evaluate(model, test).accuracy)
    return {"crossed": crossed, "recovery": recovery, "faulty": faulty}


def _timing_variation(options: Namespace, name: str, model: Model, seed: int) -> dict[str, Any]:
    training, test = segments(name, options)
    fixed, adapted = [], []
    for share in SHARES:
        stretched, taught = (
            resampled(test, share),
            adapt(model, resampled(shuffled(training, seed), share)),
        )
        fixed.append(evaluate(model, stretched).accuracy)
        adapted.append(evaluate(taught, stretched).accuracy)
    return {"fixed": fixed, "adapted": adapted}


def _settings(options: Namespace, seed: int) -> dict[str, Any]:
    quick = {"epochs": 10} if options.quick else {}
    return read_config(ROOT / "config" / "paper.yaml") | {"seed": seed} | quick


def _untrained(options: Namespace, name: str, seed: int) -> Model:
    return train(segments(name, options)[0], _settings(options, seed) | {"epochs": 0})


def _labels(model: Model, recordings: list[Any]) -> Any:
    return np.array([model.classes.index(label_of(recording)) for recording in recordings])
