"""Timing a call. It imports nothing of ours, so that the peers' scripts use it too."""

import time
from statistics import median


def seconds_per_call(call, inputs, seconds=1.0):
    """The median over passes through `inputs`, after one pass to warm up."""
    passes, deadline = [], time.perf_counter() + seconds
    while len(passes) < 4 or time.perf_counter() < deadline:
        started = time.perf_counter()
        for item in inputs:
            call(item)
        passes.append((time.perf_counter() - started) / len(inputs))
    return median(passes[1:])
