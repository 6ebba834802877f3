import numpy as np
import pytest

from spike_core.network.pooling import Pooling, pool_block


def pooled(pooling, spikes, segment):
    rates = np.zeros(len(pooling.leaks), "f4")
    pool_block(pooling, spikes, 0, segment, rates)
    return rates.reshape(pooling.pools, -1)


@pytest.mark.parametrize("ticks", [1, 2, 7, 30, 900])
def test_a_segment_of_any_length_is_pooled_early_middle_and_late(ticks):
    spikes = (np.random.default_rng(ticks).random((ticks, 5)) < 0.4).astype("u1")
    u = np.linspace(0, 1, ticks + 1)
    areas = np.diff([1 - (1 - u) ** 3, 3 * u**2 - 2 * u**3, u**3])
    rates = pooled(Pooling.for_segments(5, 50, ordered=True), spikes, segment=True)
    assert rates == pytest.approx(areas @ spikes, abs=1e-4)


def test_without_order_a_segment_is_its_mean():
    spikes = np.eye(4, 2, dtype="u1")
    rates = pooled(Pooling.for_segments(2, 50, ordered=False), spikes, segment=True)
    assert rates == pytest.approx(np.full((1, 2), 0.25))


def test_in_a_stream_a_burst_passes_from_late_to_early():
    pooling = Pooling.for_segments(1, 100, ordered=True)
    spikes = np.zeros((1100, 1), "u1")
    spikes[1000:1005] = 1
    assert [pooled(pooling, spikes[:stop], False).argmax() for stop in (1005, 1030, 1100)] == [
        2,
        1,
        0,
    ]


def test_a_stream_has_a_short_a_medium_and_a_long_mean_of_each_line():
    pooling = Pooling.for_streams(8, 100, np.random.default_rng(0))
    spikes = np.zeros((1040, 8), "u1")
    spikes[1000:] = 1
    expected = 1 - (1 - pooling.leaks.reshape(3, 8)) ** 40
    assert pooled(pooling, spikes, False) == pytest.approx(expected, abs=1e-4)
    assert (np.diff(expected, axis=0) < 0).all()
