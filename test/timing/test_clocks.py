"""Stamps in bursts, stamps that are no use, and publishers that share a topic."""

import math
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spike_core import SpikeError
from spike_core.recordings.recording import NO_STAMP, SECOND, Recording, Series
from spike_core.sampling.grid import lay_on_grid, sensor_rate
from spike_core.sampling.sampler import Sampler
from spike_core.timing.clock import Message, SensorClock
from spike_core.timing.timeline import is_clean

START = 1_700_000_000 * SECOND
MS = SECOND // 1000


def even(count, rate):
    return START + np.arange(count) * round(SECOND / rate)


def in_bursts(taken, size, inner_ns, skipped=0):
    """Each burst is stamped when its last sample has been taken."""
    place = (np.arange(len(taken)) + skipped) % size
    return taken + (size - 1 - place) * (taken[1] - taken[0]) + place * inner_ns


def recorded(stamps, arrivals=None, values=None):
    values = np.arange(len(stamps), dtype=float) if values is None else values
    values = values.reshape(len(stamps), -1)
    channels = tuple("abc"[: values.shape[1]])
    return Recording(
        "", (Series(channels, values, stamps, stamps if arrivals is None else arrivals),)
    )


def ticks_of(recording, rate):
    blocks = list(lay_on_grid(recording, recording.channels, rate))
    assert [block.restart for block in blocks] == [True] + [False] * (len(blocks) - 1)
    assert not any(block.stale for block in blocks)
    return np.vstack([block.samples for block in blocks])


def seconds(recording):
    return (recording.extent.end_ns - recording.extent.start_ns) / SECOND


@pytest.mark.parametrize("inner_ns", [0, 5_000, 34_000, 200_000])
@pytest.mark.parametrize(
    ("rate", "size", "skipped"),
    [(1000, 16, 0), (1000, 16, 9), (200, 8, 0), (100, 2, 0), (20, 20, 0)],
)
def test_bursts_give_every_sample_its_own_tick(rate, size, skipped, inner_ns):
    count = 40 * size - skipped
    recording = recorded(in_bursts(even(count, rate), size, inner_ns, skipped))
    assert sensor_rate([recording]) == rate
    assert seconds(recording) == pytest.approx(count / rate, rel=1e-3)
    assert ticks_of(recording, rate)[:, 0].tolist() == list(range(count))
    assert "bursts" in recording.clock_remarks()[0]


def test_a_first_burst_may_begin_slowly():
    stamps = in_bursts(even(400, 100), 8, 30_000)
    stamps[1:8] += 3 * MS
    assert ticks_of(recorded(stamps), 100)[:, 0].tolist() == list(range(400))


def test_bursts_are_not_delayed_once_their_pace_is_known():
    sampler, counts = Sampler([1], [0], 1000), []
    for n, stamp in enumerate(in_bursts(even(480, 1000), 16, 30_000).tolist()):
        sampler.push(0, stamp, stamp, [n])
        counts.append(sum(len(ticks.samples) for ticks in sampler.take()))
    assert sum(counts) == 480 and counts[200:] == [1] * 280


@pytest.mark.parametrize("lost", [True, False], ids=["lost", "late"])
def test_lost_bursts_leave_a_gap_and_late_ones_do_not(lost):
    taken = even(1600, 1000)
    stamps, kept = in_bursts(taken, 16, 0), np.arange(1600)
    if lost:
        kept = np.delete(kept, range(800, 848))
    else:
        stamps[800:848] = stamps[848]
    times = recorded(stamps[kept]).series[0].times_ns
    assert np.ptp(times - taken[kept]) < MS / 10


@pytest.mark.parametrize("order", [1, -1], ids=["bursts end", "bursts begin"])
def test_bursts_may_begin_or_end_while_a_sensor_runs(order):
    taken = even(4000, 200)
    bunched = in_bursts(taken, 8, 0)
    first, second = (bunched, taken)[::order]
    values = ticks_of(recorded(np.r_[first[:2000], second[2000:]]), 200)[:, 0]
    assert values[:1900].tolist() == list(range(1900))
    assert values[-1700:].tolist() == list(range(2300, 4000))


def test_a_sensor_in_bursts_may_change_its_rate():
    slow = in_bursts(even(800, 100), 8, 0)
    fast = in_bursts(even(3200, 400), 8, 0) + 8 * SECOND + 60 * MS
    steps = np.diff(recorded(np.r_[slow, fast]).series[0].times_ns) / MS
    assert steps[:790] == pytest.approx(10) and steps[-3000:] == pytest.approx(2.5)


@pytest.mark.parametrize("rate", [45, 60, 100, 333])
def test_messages_with_no_header_all_count_under_a_coarse_clock(rate):
    """`ros2 bag play --clock` tells the time 40 times a second."""
    arrivals = even(10 * rate, rate) // (25 * MS) * (25 * MS)
    recording = recorded(np.full(len(arrivals), NO_STAMP), arrivals)
    assert sensor_rate([recording]) == pytest.approx(rate, rel=0.005)
    assert len(set(ticks_of(recording, rate)[:, 0])) > 0.97 * len(arrivals)


@pytest.mark.parametrize("rate", [60, 100, 200])
@pytest.mark.parametrize("stamped_rate", [20, 100, 400])
def test_they_also_count_beside_a_sensor_with_stamps(rate, stamped_rate):
    sent = [(t + MS, 0, n) for n, t in enumerate(even(10 * rate, rate).tolist())]
    sent += [(t, 1, 0) for t in even(10 * stamped_rate, stamped_rate).tolist()]
    sampler = Sampler([1, 1], [0, 1], rate)
    for at, index, value in sorted(sent):
        sampler.push(index, at - 3 * MS if index else NO_STAMP, at // (25 * MS) * 25 * MS, [value])
    assert len({x for ticks in sampler.take() for x in ticks.samples[:, 0]}) > 9.7 * rate


def rough_but_clean(rng, rate):
    """A sensor's own stamps, with some jitter, gaps, repeats and a stall."""
    period = SECOND // rate
    stamps = even(3000, rate) + (rng.uniform(-0.3, 0.3, 3000) * period).astype(int)
    stamps[1000:1005] = stamps[1005] - np.arange(5, 0, -1) * 1000
    stamps = np.delete(stamps, [*range(500, 700), *range(1500, 1520)])
    return np.repeat(
        stamps, np.r_[np.ones(9, int), rng.choice(3, len(stamps) - 9, p=[0.1, 0.89, 0.01])]
    )


@pytest.mark.parametrize("rate", [2, 50, 250, 1000])
@pytest.mark.parametrize("speed", [1, 50])
def test_a_sensors_own_stamps_are_neither_changed_nor_delayed(rate, speed):
    stamps = rough_but_clean(np.random.default_rng(rate), rate).tolist()
    clock, given_times = SensorClock(SECOND // rate), []
    for n, stamp in enumerate(stamps):
        arrival = (stamp - START) // speed
        if clock.takes_as_is(stamp, arrival, [n]):
            given_times.append(stamp)
        else:
            given_times += [m.time_ns for m in clock.push(Message(stamp, arrival, [n]))]
        assert len(given_times) == n + 1 or n == 0
    assert given_times == stamps


@pytest.mark.parametrize("rate", [500, 5000])
def test_heavy_loss_is_not_taken_for_bursts(rate):
    stamps = even(20_000, rate)[np.random.default_rng(0).random(20_000) < 0.4]
    assert (recorded(stamps).series[0].times_ns == stamps).all()


def test_a_fast_sensor_that_records_in_spells_keeps_its_stamps():
    stamps = np.concatenate([even(1000, 10_000) + n * SECOND for n in range(12)])
    assert (recorded(stamps).series[0].times_ns == stamps).all()


def test_messages_that_are_all_sent_twice_are_not_a_burst():
    twice = recorded(np.repeat(even(200, 100), 2), values=np.repeat(np.arange(200.0), 2))
    assert sensor_rate([twice]) == 100
    assert ticks_of(twice, 100)[:, 0].tolist() == list(range(200))


@pytest.mark.parametrize("seed", range(20))
def test_the_short_cut_for_clean_stamps_equals_the_clock(seed):
    rng = np.random.default_rng(seed)
    stamps = np.cumsum(rng.uniform(1, 1.9, 300) * 10 ** rng.uniform(4, 10)).astype(np.int64)
    assert is_clean(stamps, stamps)
    clock = SensorClock()
    timed = [m for n, t in enumerate(stamps.tolist()) for m in clock.push(Message(t, t, [n]))]
    assert [message.time_ns for message in timed + clock.flush()] == stamps.tolist()


UNUSABLE = {
    "whole seconds": lambda t: t // SECOND * SECOND,
    "milliseconds in sec": lambda t: (t - START + 5 * SECOND) // MS * SECOND,
    "microseconds in sec": lambda t: (t - START + SECOND) // 1000 * SECOND,
    "seconds in nanosec": lambda t: SECOND + t // SECOND,
    "milliseconds in nanosec": lambda t: t // SECOND * SECOND + t % SECOND // MS,
    "stuck": lambda t: np.full(len(t), 77),
}


@pytest.mark.parametrize("fault", UNUSABLE)
@pytest.mark.parametrize(("rate", "phase"), [(10, 0), (10, 900 * MS), (50, 0), (500, 333 * MS)])
def test_unusable_stamps_give_way_to_arrival_times(fault, rate, phase):
    arrivals = even(8 * rate, rate) + phase
    recording = recorded(UNUSABLE[fault](arrivals), arrivals)
    assert (recording.series[0].times_ns == arrivals).all()
    assert ticks_of(recording, rate)[:, 0].tolist() == list(range(8 * rate))
    assert "so the samples go by arrival time" in recording.clock_remarks()[0]


def test_stamps_that_freeze_are_trusted_again_once_they_move():
    arrivals = even(900, 100)
    stamps = arrivals + 77 * SECOND
    stamps[300:600] = stamps[300]
    recording = recorded(stamps, arrivals)
    assert (recording.series[0].times_ns[620:] == stamps[620:]).all()
    assert len(set(ticks_of(recording, 100)[:, 0])) > 850


def test_a_models_slow_sensor_may_be_played_a_thousand_times_as_fast():
    sampler = Sampler([1], [0], 1)
    for n in range(500):
        sampler.push(0, START + n * SECOND, n * MS, [n])
    assert [x for ticks in sampler.take() for (x,) in ticks.samples] == list(range(500))


def test_samples_that_wait_are_used_once_the_sensor_falls_silent():
    sampler = Sampler([1], [0], 100)
    sampler.push(0, START, START, [7.0])
    sampler.flush(START + SECOND)
    assert not sampler.take()
    sampler.flush(START + 3 * SECOND)
    assert sampler.take()[0].samples.tolist() == [[7.0]]


def arm_and_gripper(every, lag_ns, gripper_first=False, count=500):
    rows = []
    for n, at in enumerate(even(count, 50).tolist()):
        both = [(at, at, n, math.nan)] + [(at - lag_ns, at, math.nan, n)] * (n % every == 0)
        rows += both[:: -1 if gripper_first else 1]
    stamps, arrivals, *values = zip(*rows, strict=True)
    return np.array(stamps), np.array(arrivals), np.array(values).T


@pytest.mark.parametrize("gripper_first", [False, True])
@pytest.mark.parametrize("lag_ns", [0, 50 * MS, 400 * MS, -400 * MS, 10**15])
@pytest.mark.parametrize("every", [5, 20])
def test_a_slow_or_late_gripper_leaves_the_time_to_the_arm(every, lag_ns, gripper_first):
    recording = recorded(*arm_and_gripper(every, lag_ns, gripper_first))
    assert sensor_rate([recording]) == 50
    assert seconds(recording) == pytest.approx(10, abs=0.05)
    arm, gripper = ticks_of(recording, 50).T
    assert arm.tolist() == list(range(500 - len(arm), 500)) and len(arm) >= 498
    assert set(arm - gripper) <= set(range(every + 1))


@pytest.mark.parametrize("stopped", [0, 1], ids=["arm", "gripper"])
def test_either_publisher_going_silent_makes_the_ticks_stale(stopped):
    stamps, arrivals, values = arm_and_gripper(50, 0)
    kept = np.isnan(values[:, stopped]) | (arrivals < START + 3 * SECOND)
    recording = recorded(stamps[kept], arrivals[kept], values[kept])
    stale = [b.stale for b in lay_on_grid(recording, recording.channels, 50) for _ in b.samples]
    assert not any(stale[50:150]) and len(stale) >= 450 and all(stale[-100:])


def test_a_jump_while_a_joint_is_awaited_is_not_taken_for_the_period():
    stamps, arrivals, values = arm_and_gripper(10, 0)
    stamps[:10] -= 3600 * SECOND
    kept = np.arange(len(stamps)) != 1  # the gripper's first message
    arm = ticks_of(recorded(stamps[kept], arrivals[kept], values[kept]), 50)[:, 0]
    assert arm.tolist() == list(range(11, 500))


def test_too_many_ticks_are_refused_before_any_is_made():
    stamps = START + np.arange(20_000) * 4 * SECOND
    started = time.process_time()
    with pytest.raises(SpikeError, match="3,999,800,000 ticks is past the limit"):
        next(lay_on_grid(recorded(stamps), ["a"], 50_000))
    assert time.process_time() - started < 1


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    rate=st.sampled_from([100, 200, 1000]),
    size=st.sampled_from([1, 2, 5, 16]),
    inner_ns=st.sampled_from([0, 10_000, 50_000]),
    jitter=st.floats(0, 0.3),
    drop_outs=st.lists(st.tuples(st.floats(0.05, 0.9), st.floats(0.01, 0.1)), max_size=3),
    hertz=st.floats(1, 8),
    slower=st.sampled_from([1, 2]),
    seed=st.integers(0, 99),
)
def test_jitter_bursts_and_drop_outs_leave_a_sine_intact(
    rate, size, inner_ns, jitter, drop_outs, hertz, slower, seed
):
    rng, taken = np.random.default_rng(seed), even(8 * rate, rate)
    burst = np.arange(len(taken)) // size
    delays = rng.uniform(0, 2 * jitter * SECOND / rate, len(taken)).astype(np.int64)
    stamps = in_bursts(taken, size, inner_ns) + delays[burst]
    kept = np.ones(len(taken), bool)
    for share, length_s in drop_outs:
        first = int(share * burst[-1])
        kept &= (burst < first) | (burst > first + length_s * rate / size)
    sine = np.sin(2 * np.pi * hertz * (taken - START) / SECOND)
    recording = recorded(stamps[kept], values=sine[kept])
    assert sensor_rate([recording]) == pytest.approx(rate, rel=0.01)
    ticks = ticks_of(recording, rate / slower)[:, 0]
    spectrum = np.abs(np.fft.rfft(ticks, 2**17)) * 2 / len(ticks)
    assert spectrum.argmax() * rate / slower / 2**17 == pytest.approx(hertz, abs=0.02)
    assert spectrum.max() == pytest.approx(1, abs=0.04 + 2 * (1 - kept.mean()))
