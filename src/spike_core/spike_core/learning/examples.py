"""Cutting spikes into the examples that the pooled network learns from."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.raster import Raster
from spike_core.network import pooled
from spike_core.network.pooled import PooledNetwork


class Window(NamedTuple):
    """The ticks behind one example, as the hidden layer reads them."""

    raster: Raster
    start: int
    stop: int
    segment: bool


def example_ends(first: int, stop: int, stride: int, segment: bool) -> list[int]:
    """Where examples end in a span: a segment gives one, and even a short stream gives a few."""
    step = stop - first if segment else max(1, min(stride, (stop - first) // 4))
    # Uneven steps, or a gait whose period is the step would always be seen at one phase.
    ends = [end - int(n * 0.618034 % 1 * step) for n, end in enumerate(range(stop, first, -step))]
    return [end for end in reversed(ends) if end > first]


def cut_examples(
    network: PooledNetwork, blocks: Iterable[Array], ends: list[int], segment: bool, window: int
) -> tuple[Array, list[Window]]:
    """The features at each of the rising `ends`, as the running network would see them."""
    rates, leaks = np.zeros(network.shape[0], f32), network.lines[pooled.LEAK]
    features = np.empty((len(ends), len(rates)), np.float16)
    raster = Raster(ends[-1], network.layers.sizes[0])
    age, taken = 0, 0
    for block in blocks:
        while len(block) and taken < len(ends):
            part, block = block[: ends[taken] - age], block[ends[taken] - age :]
            raster.write(age, part)
            pooled.pool_block(part, leaks, age, segment, rates)
            age += len(part)
            if age == ends[taken]:
                features[taken] = np.sqrt(rates)
                taken += 1
    starts = [0 if segment else max(0, end - window) for end in ends]
    return features, [Window(raster, *span, segment) for span in zip(starts, ends, strict=True)]
