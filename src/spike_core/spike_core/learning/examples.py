"""Cutting spikes into the examples that the pooled network learns from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.encoders.device import Device
from spike_core.encoders.frontend import Frontend
from spike_core.learning.learner import Progress, Track
from spike_core.learning.memory import CAPACITY, Memory
from spike_core.learning.raster import Clip, Raster
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import Pooling, pool_block

PER_WINDOW = 4
_MOST_EXAMPLES = 10_000
MOST_TICKS, _PIECES = 4096, 16  # that the hidden layer reads of one example


class Window(NamedTuple):
    """The ticks behind one example, as the hidden layer reads them."""

    raster: Raster
    start: int
    stop: int

    @property
    def ticks(self) -> int:
        return min(self.stop - self.start, MOST_TICKS)

    def spikes(self) -> Array:
        """Of a long one, evenly spaced pieces, which keep its order and its speeds."""
        if self.stop - self.start <= MOST_TICKS:
            return self.raster.read(self.start, self.stop)
        piece = MOST_TICKS // _PIECES
        starts = np.linspace(self.start, self.stop - piece, _PIECES).astype(int).tolist()
        return np.vstack([self.raster.read(start, start + piece) for start in starts])


def clip_examples(network: PooledNetwork, clip: Clip, window: int) -> tuple[Array, list[Window]]:
    """The square roots of the pooled rates at points in a clip, and the ticks behind each."""
    # No more are cut than the memory could hold.
    stride = max(1, window // PER_WINDOW, (clip.stop - clip.first) // CAPACITY)
    ends = _ends(clip.first - clip.start, clip.stop - clip.start, stride, clip.segment)
    return _cut(network, clip.raster.blocks(clip.start, clip.stop), ends, clip.segment, window)


def track_examples(
    network: PooledNetwork, frontend: Frontend, tracks: Sequence[Track], progress: Progress
) -> tuple[Memory, list[Window]]:
    """All the examples of a training set, each labelled span being a lesson."""
    labelled = sum(stop - first for track in tracks for first, stop, _ in track.spans)
    stride = max(1, frontend.window // PER_WINDOW, labelled // _MOST_EXAMPLES)
    device, parts, windows, spans_before = Device(frontend), [], [], 0
    for done, (samples, spans, segment, recording, _) in enumerate(tracks):
        picks = [
            (end, label, -1 - spans_before - span)
            for span, (first, stop, label) in enumerate(spans)
            for end in _ends(first, stop, stride, segment)
        ]
        ends, labels, lessons = np.array(picks).T
        blocks = device.blocks(samples[: ends[-1]])
        roots, own = _cut(network, blocks, ends.tolist(), segment, frontend.window)
        part = Memory.of(roots, labels, lessons, not segment)
        parts.append(replace(part, sources=np.full(len(part), -1 - recording)))
        windows += own
        spans_before += len(spans)
        progress("Encoding", done + 1, len(tracks))
    examples = parts[0].joined(*parts[1:])
    return replace(examples, places=examples.serials), windows


def _ends(first: int, stop: int, stride: int, segment: bool) -> list[int]:
    """Where examples end in a span: a segment gives one, and even a short stream gives a few."""
    step = stop - first if segment else max(1, min(stride, (stop - first) // 4))
    # Uneven steps, or a gait whose period is the step would always be seen at one phase.
    ends = [end - int(n * 0.618034 % 1 * step) for n, end in enumerate(range(stop, first, -step))]
    return [end for end in reversed(ends) if end > first]


def each_pooled(
    pooling: Pooling, blocks: Iterable[Array], ends: list[int], segment: bool
) -> Iterator[Array]:
    """The square roots of the rates after each of the rising `ends`, as the network sees them."""
    rates, blocks = np.zeros(len(pooling.leaks), f32), iter(blocks)
    age, block = 0, np.empty((0, 0), np.uint8)
    for end in ends:
        while age < end:
            block = block if len(block) else next(blocks)
            part, block = block[: end - age], block[end - age :]
            pool_block(pooling, part, age, segment, rates)
            age += len(part)
        yield np.sqrt(rates)


def pooled_at(
    pooling: Pooling, blocks: Iterable[Array], ends: list[int], segment: bool = False
) -> Array:
    roots = np.empty((len(ends), len(pooling.leaks)), f32)
    for row, own in zip(roots, each_pooled(pooling, blocks, ends, segment), strict=True):
        row[:] = own
    return roots


def _cut(
    network: PooledNetwork, blocks: Iterable[Array], ends: list[int], segment: bool, window: int
) -> tuple[Array, list[Window]]:
    raster = Raster(ends[-1], network.hidden.inputs)

    def kept() -> Iterator[Array]:
        age = 0
        for block in blocks:
            raster.write(age, block[: ends[-1] - age])
            age += len(block)
            yield block

    roots = pooled_at(network.pooling, kept(), ends, segment)
    starts = [0 if segment else max(0, end - window) for end in ends]
    return roots, [Window(raster, *span) for span in zip(starts, ends, strict=True)]
