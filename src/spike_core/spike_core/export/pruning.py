"""Keeping the hidden neurons that matter most, so that the whole model fits a small chip.

What the others had added to the logits is fitted, by ridge regression, to the rates that stay.
"""

import numpy as np

from spike_core.base.arrays import Array
from spike_core.export.flat import Flat, FlatLayer

_PENALTY = 0.01
_CLOSE_SHARE, _CLOSE_WEIGHT = 0.3, 7  # the examples on which the label could tip count more


def pruned(flat: Flat, values: Array, keep: int) -> tuple[Flat, Array]:
    """`values` are examples of what the weights multiply. Also gives those that stay."""
    (layer,) = flat.layers
    shares = _shares(np.tensordot(values, flat.weights) + flat.bias)
    usual = np.tensordot(shares, values, 1)
    sizes = np.ones(values.shape[2])  # with which both kinds of rate get a like penalty
    sizes[: flat.roots] = (values - usual)[:, :, : flat.roots].std() + 1e-6
    sizes[flat.roots :] = (values - usual)[:, :, flat.roots :].std() + 1e-6
    features = ((values - usual) / sizes).reshape(len(values), -1)
    gram = features.T * shares @ features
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
    small = flat._replace(
        layers=[smaller] if keep else [],
        leaks=flat.leaks[:, lines],
        usual=usual[:, lines],
        weights=refitted,
        bias=flat.bias + before - after,
    )
    return small, values[:, :, lines]


def _shares(logits: Array) -> Array:
    margins = np.ptp(np.sort(logits, axis=1)[:, -2:], axis=1)
    weights = np.where(margins <= np.quantile(margins, _CLOSE_SHARE), _CLOSE_WEIGHT, 1)
    return weights / weights.sum()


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
