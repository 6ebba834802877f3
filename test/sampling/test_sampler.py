import math
from itertools import pairwise

import numpy as np
import pytest

from spike_core.recordings.recording import NO_STAMP, SECOND, Recording, Series
from spike_core.sampling.grid import lay_on_grid
from spike_core.sampling.holder import Holder
from spike_core.sampling.sampler import Sampler
from spike_core.timing.rates import rate_of
from support import PERIOD

START = 1_700_000_000 * SECOND
YEAR = 365 * 86400 * SECOND
seeds = pytest.mark.parametrize("seed", range(12))


def sample(events, sensors=1, take=lambda: False):
    """`events` holds (sensor, stamp, arrival, value). Gives a row per tick: tick, flags, values."""
    sampler, blocks = Sampler([1] * sensors, range(sensors), 100), []
    for sensor, stamp, arrival, value in events:
        sampler.push(sensor, stamp, arrival, [value])
        blocks += sampler.take() if take() else []
    rows = [
        (block.first + n, block.restart and n == 0, block.stale, *row)
        for block in blocks + sampler.take()
        for n, row in enumerate(block.samples.tolist())
    ]
    return rows, sampler


def regular(count, period=PERIOD, sensor=0, start=START, arrival=START):
    return [(sensor, start + n * period, arrival + n * period, float(n)) for n in range(count)]


def by_arrival(*sensors):
    return sorted((event for events in sensors for event in events), key=lambda event: event[2])


def rough(rng, period, sensor=0, jumps=False):
    """Jitter, loss, duplicates, reordering and NaN, for 4 s."""
    events, offset = [], 0
    for _, stamp, arrival, value in regular(4 * SECOND // period, period, sensor):
        if jumps and rng.random() < 0.005:
            offset += int(rng.choice([-YEAR, -SECOND, 7 * SECOND, YEAR]))
        stamp += offset + int(rng.uniform(-0.3, 0.3) * period) - 2 * period * (rng.random() < 0.02)
        event = sensor, int(stamp), arrival, math.nan if rng.random() < 0.02 else value
        events += [event] * int(rng.choice([0, 1, 2], p=[0.05, 0.92, 0.03]))
    return events


@seeds
def test_jitter_neither_repeats_nor_drops_a_sample(seed):
    rng = np.random.default_rng(seed)
    phase = int(rng.integers(PERIOD))
    events = [
        (0, s + phase + int(rng.uniform(-0.12, 0.12) * PERIOD), a, v) for _, s, a, v in regular(300)
    ]
    assert [row[3] for row in sample(events)[0]] == list(range(300))


@seeds
def test_rough_input_gives_finite_ticks_in_a_row_however_it_is_split(seed):
    rng = np.random.default_rng(seed)
    events = by_arrival(
        rough(rng, PERIOD, 0, True), rough(rng, 7 * PERIOD, 1), rough(rng, PERIOD // 4, 2)
    )
    rows = sample(events, 3)[0]
    assert (
        rows
        == sample(events, 3, lambda: rng.random() < 0.3)[0]
        == sample(events, 3, lambda: True)[0]
    )
    assert 0 < len(rows) < 1000 and np.isfinite(rows).all()
    assert all(row[1] or row[0] == before[0] + 1 for before, row in pairwise(rows))


@seeds
def test_ticks_do_not_depend_on_arrival_order_or_playback_rate(seed):
    rng = np.random.default_rng(seed)
    sensors = rough(rng, PERIOD), rough(rng, 15 * PERIOD, 1), rough(rng, PERIOD // 3, 2)
    delays = rng.integers(SECOND // 50, size=3).tolist()
    hurried = [
        [(i, s, (a - START) // 50 + delays[i], v) for i, s, a, v in events] for events in sensors
    ]
    rows = sample(by_arrival(*sensors), 3)[0]
    assert len(rows) > 350 and rows == sample(by_arrival(*hurried), 3)[0]


def test_a_lost_sample_is_held_and_faults_are_counted_without_a_reset():
    a = regular(6)
    rows, sampler = sample([a[0], a[1], a[1], a[3], a[2], (*a[4][:3], math.inf), a[5]])
    assert [row[3] for row in rows] == [0, 1, 1, 3, 3, 5]
    assert sampler.sources[0].faults == {
        "duplicate stamps": 1,
        "reordered stamps": 1,
        "missing values": 1,
    }
    assert sampler.jumps == 0


@pytest.mark.parametrize("jump", [YEAR, -YEAR, 0])
def test_a_jump_or_a_loop_restarts_and_does_not_tick_through_the_gap(jump):
    rows, _ = sample(regular(100) + regular(100, start=START + jump, arrival=START + SECOND))
    assert len(rows) == 200 and [n for n, row in enumerate(rows) if row[1]] == [0, 100]


def test_two_sensors_come_through_a_loop_together():
    passes = [
        regular(c, p, i, arrival=START + n * 3 * SECOND)
        for n in (0, 1)
        for i, c, p in [(0, 300, PERIOD), (1, 30, 10 * PERIOD)]
    ]
    rows, _ = sample(by_arrival(*passes), 2)
    assert len(rows) > 570 and rows[-1] == rows[299] and not any(row[2] for row in rows)


def test_a_slow_sensor_does_not_delay_the_ticks():
    rows, _ = sample(by_arrival(regular(96), regular(7, 15 * PERIOD, 1)), 2)
    assert rows[-1][3:] == (95, 6)


def test_a_silent_sensor_is_held_marked_stale_and_taken_back():
    quiet = regular(1000, sensor=1)
    rows, sampler = sample(by_arrival(regular(1000), quiet[:100], quiet[900:]), 2)
    assert [row[3] for row in rows] == list(range(1000)) and sampler.jumps == 0
    assert [row[2] for row in rows] == [149 < n < 900 for n in range(1000)]
    assert rows[500][4] == 99


def test_a_channel_that_stays_nan_goes_stale():
    rows, _ = sample([(i, s, a, v if v < 50 else math.nan) for i, s, a, v in regular(200)])
    assert not rows[60][2] and rows[-1][2:] == (True, 49)


@pytest.mark.parametrize("stamp", [NO_STAMP, 12345])
def test_zero_or_stuck_stamps_give_way_to_arrival_times(stamp):
    rows, sampler = sample([(0, stamp, arrival, value) for _, _, arrival, value in regular(100)])
    assert sampler.sources[0].unstamped and [row[3] for row in rows[-70:]] == list(range(30, 100))


def test_a_sensor_on_another_clock_is_shifted_onto_the_first():
    rows, _ = sample(by_arrival(regular(400), regular(400, sensor=1, start=77 * SECOND)), 2)
    assert len(rows) > 280 and rows[-1][3:] == (399, 399)


@pytest.mark.parametrize(
    ("hertz", "least", "most"), [(10, 0.95, 1.05), (93, 0, 0.02), (310, 0, 0.001)]
)
def test_a_fast_sensor_is_filtered_not_aliased(hertz, least, most):
    events = [
        (0, s, a, math.sin(2 * math.pi * hertz * v / 1000))
        for _, s, a, v in regular(3000, PERIOD // 10)
    ]
    assert least <= math.sqrt(2) * np.std([row[3] for row in sample(events)[0][100:]]) <= most


def test_the_short_cut_for_regular_data_equals_the_sampler():
    events = regular(50, start=START + PERIOD // 3)
    stamps, values = np.array([e[1] for e in events]), np.array([e[3:] for e in events])
    (ticks,) = lay_on_grid(Recording("", (Series(("a",), values, stamps, stamps),)), ["a"], 100)
    assert [(ticks.first + n, x) for n, (x,) in enumerate(ticks.samples)] == [
        (r[0], r[3]) for r in sample(events)[0]
    ]


def test_the_free_running_clock_samples_and_holds():
    holder = Holder([1], [0], 100)
    for time, value in ((PERIOD // 2, 1.0), (5 * PERIOD // 2, 2.0)):
        holder.push(0, 42, START + time, [value])
        holder.advance(START + time + PERIOD // 2)
    holder.advance(START + 5 * PERIOD)
    assert [x for ticks in holder.take() for (x,) in ticks.samples] == [1, 1, 2, 2, 2]
    holder.advance(START + SECOND)
    assert holder.take()[0].stale


def test_rates_survive_gaps_and_bursts():
    steady = np.delete(np.arange(200) * PERIOD, range(50, 85))
    bursts = np.arange(400) // 4 * 4 * PERIOD + np.arange(400) % 4 * 1000
    assert rate_of(steady) == 100 and rate_of(bursts) == pytest.approx(100, rel=0.02)
