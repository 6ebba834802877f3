"""Matrix work that NumPy does too slowly for a lesson."""

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.jit import kernel

NEW = -1  # as a row number: there is none yet
_TILE = 8


def runs_of(rows: Array) -> Array:
    """The stretches [start, stop] over which `rows` counts up by one, leaving out NEW ones."""
    breaks = np.flatnonzero((np.diff(rows) != 1) | (rows[:-1] == NEW)) + 1
    runs = np.column_stack([np.append(0, breaks), np.append(breaks, len(rows))])
    return runs[rows[runs[:, 0]] != NEW]


@kernel
def add_kept(old: Array, rows: Array, runs: Array, first: int, band: Array) -> None:
    """new[i, j] += old[rows[i], rows[j]] for j <= i, where `band` is new[first:]."""
    for i in range(first, first + len(band)):
        if rows[i] == NEW:
            continue
        source, target = old[rows[i]], band[i - first]
        for run in range(len(runs)):
            start, stop = runs[run, 0], min(runs[run, 1], i + 1)
            if start > i:
                break
            to, at = np.uint64(start), np.uint64(rows[start])
            for j in range(np.uint64(stop - start)):
                target[to + j] += source[at + j]


@kernel
def mirror(matrix: Array) -> None:
    """Copy the lower triangle over the upper one."""
    for first in range(0, len(matrix), _TILE):
        for j in range(first + 1, len(matrix)):
            for i in range(first, min(first + _TILE, j)):
                matrix[np.uint64(i), np.uint64(j)] = matrix[np.uint64(j), np.uint64(i)]


@kernel
def solve_blocks(matrix: Array, members: Array, stops: Array, scratch: Array, sides: Array) -> None:
    """For each block B of a symmetric matrix, replace its columns b of `sides` with B^-1 b.

    The blocks' rows are `members`, cut at `stops`; `sides` is in that order too. `scratch` is
    square, and wider than the largest block.
    """
    start = 0
    for stop in stops:
        _factor(matrix, members[start:stop], scratch)
        for side in sides:
            _substitute(scratch, side[start:stop])
        start = stop


@kernel
def _factor(matrix: Array, members: Array, lower: Array) -> None:
    """B = L D L^T, with D on the diagonal of `lower`."""
    scaled = lower[len(members)]  # a row of L D
    for i in range(len(members)):
        row, source = lower[i], matrix[members[i]]
        for j in range(i):
            scaled[j] = source[members[j]] - _dot(scaled, lower[j], j)
            row[j] = scaled[j] / lower[j, j]
        row[i] = source[members[i]] - _dot(scaled, row, i)


@kernel
def _substitute(lower: Array, side: Array) -> None:
    for i in range(len(side)):
        side[i] -= _dot(side, lower[i], i)
    for i in range(len(side)):
        side[i] /= lower[i, i]
    for i in range(len(side) - 1, 0, -1):
        row, value = lower[i], side[i]
        for j in range(i):
            side[j] -= row[j] * value


@kernel
def _dot(a: Array, b: Array, count: int) -> float:
    total = 0.0
    for n in range(count):
        total += a[n] * b[n]
    return total
