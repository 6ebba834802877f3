"""Keeping the hidden neurons that matter most, so that the whole model fits a small chip.

The remembered spikes are run through the network. What the neurons that go had added to the
logits is then fitted, by ridge regression, to the rates that stay.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.export.flat import Flat, FlatLayer
from spike_core.export.remembered import Remembered
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import pool_block
from spike_core.neurons.lif import run_stack

_PENALTY = 0.01
_SAMPLES = 4000  # of the streams' rates
_TRIMS = np.array([[0, 0], [2, 0], [0, 2], [1, 1], [1, 0], [0, 1]]) / 10  # of a segment's ends


def pruned(flat: Flat, network: PooledNetwork, examples: Sequence[Remembered], keep: int) -> Flat:
    (layer,) = flat.layers
    values = np.array(list(_pooled_values(network, examples)), float)  # [sample, pool, line]
    usual = values.mean(axis=0)
    values -= usual
    sizes = np.ones(values.shape[2])  # with which both kinds of rate get a like penalty
    sizes[: flat.roots] = values[:, :, : flat.roots].std() + 1e-6
    sizes[flat.roots :] = values[:, :, flat.roots :].std() + 1e-6
    features = (values / sizes).reshape(len(values), -1)
    gram = features.T @ features / len(values)
    columns = np.arange(len(gram)).reshape(usual.shape)

    weights = (flat.weights * sizes[:, None]).reshape(len(gram), -1)
    hidden = weights * (np.arange(len(gram)) % len(sizes) >= flat.roots)[:, None]
    lines = _best_lines(gram, hidden, columns, flat.roots, keep)
    kept = columns[:, lines].ravel()
    lost = weights.copy()
    lost[kept] = 0
    own = gram[np.ix_(kept, kept)] + _PENALTY * np.eye(len(kept))
    refitted = weights[kept] + np.linalg.solve(own, gram[kept] @ lost)
    refitted = refitted.reshape(len(usual), len(lines), -1) / sizes[lines, None]

    neurons = lines[flat.roots :] - flat.roots
    smaller = FlatLayer(layer.weights[:, neurons], layer.bias[neurons], layer.alpha[neurons])
    before, after = np.tensordot(usual, flat.weights), np.tensordot(usual[:, lines], refitted)
    return flat._replace(
        layers=[smaller] if keep else [],
        leaks=flat.leaks[:, lines],
        usual=usual[:, lines],
        weights=refitted,
        bias=flat.bias + before - after,
    )


def _best_lines(gram: Array, weights: Array, columns: Array, roots: int, keep: int) -> Array:
    """The encoder's lines, then neuron after neuron that explains most of what is left."""
    overlaps = gram @ (weights - weights.mean(axis=1, keepdims=True))
    table = np.hstack([gram + _PENALTY * np.eye(len(gram)), overlaps])

    def without(own: Array) -> Array:
        return table - table[:, own] @ np.linalg.solve(table[np.ix_(own, own)], table[own])

    def gain(line: int) -> float:
        own = columns[:, line]
        left = table[own, len(gram) :]
        return float(np.sum(left * np.linalg.solve(table[np.ix_(own, own)], left)))

    table = without(columns[:, :roots].ravel())
    free, chosen = list(range(roots, columns.shape[1])), list(range(roots))
    for _ in range(keep):
        best = max(free, key=gain)
        free.remove(best)
        chosen.append(best)
        table = without(columns[:, best])
    return np.sort(chosen)


def _pooled_values(network: PooledNetwork, examples: Sequence[Remembered]) -> Iterator[Array]:
    every = 1 + sum(len(example.spikes) for example in examples) // _SAMPLES
    for spikes, _, segment in examples:
        if not segment:
            yield from _pooled(network, spikes, every, segment=False)
            continue
        for before, after in (_TRIMS * len(spikes)).astype(int):
            yield from _pooled(network, spikes[before : len(spikes) - after], len(spikes), True)


def _pooled(network: PooledNetwork, spikes: Array, every: int, segment: bool) -> Iterator[Array]:
    """What the weights multiply, after each `every` ticks: [pool, line]."""
    groups = []
    for group in network.hidden.groups:
        groups.append(np.empty((len(spikes), group.sizes[1]), np.uint8))
        run_stack(spikes, group.sizes, group.params, group.new_state(), groups[-1])
    hidden, pools = np.hstack(groups), network.pooling.pools
    rates, hidden_rates = np.zeros(network.rates, f32), np.zeros(pools * hidden.shape[1], f32)
    for age in range(0, len(spikes), every):
        pool_block(network.pooling, spikes[age : age + every], age, segment, rates)
        pool_block(network.head.pooling, hidden[age : age + every], age, segment, hidden_rates)
        yield np.hstack([np.sqrt(rates).reshape(pools, -1), hidden_rates.reshape(pools, -1)])
