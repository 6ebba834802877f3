"""The rate and the channels that a live encoder takes from a topic's first seconds."""

import numpy as np
import pytest

from bagging import FIELD, JOINTS, MS, START, field, joints, live, rows, write
from spike_core import Reading, load_data
from spike_core.recordings.recording import SECOND, Series
from spike_core.reports.describe import describe_data
from spike_core.runtime.offline import cold_frontend
from spike_core.sampling.grid import lay_on_grid, sensor_rate
from spike_core.timing.rates import rate_of


def stutter(kind):
    rng, steps = np.random.default_rng(0), np.full(1000, 20 * MS)
    if kind == "stalls":
        steps[:64:6] = 200 * MS
    elif kind == "ragged":
        steps[:64] = rng.integers(5 * MS, 90 * MS, 64)
    elif kind == "slow":
        steps[:64] = 48 * MS
    elif kind == "backlog":
        steps[:40] = 50_000
    elif kind == "bursts":
        steps = np.where(np.arange(1000) % 4, 40_000, 80 * MS - 120_000)
    return (START + np.cumsum(steps)).tolist()


@pytest.mark.parametrize("speed", [1, 20])
@pytest.mark.parametrize("kind", ["none", "stalls", "ragged", "slow", "backlog", "bursts"])
def test_inspect_encode_and_the_node_agree_on_a_sensor_that_stutters(tmp_path, kind, speed):
    messages = [("/m", FIELD, t, field(t, n)) for n, t in enumerate(stutter(kind))]
    (recording,) = load_data(write(tmp_path / "bag", messages))
    intake, ticks = live(messages, speed=speed)
    assert describe_data([recording])["sensors"][0]["rate"] == 50
    assert cold_frontend([recording], {"neurons": 16}).tick_rate == intake.tick_rate == 50
    assert rows(ticks) == rows(lay_on_grid(recording, intake.channels, 50))


def clumps(rate, inner_ns, gaps, count):
    """One to six samples at a time, after gaps that have nothing to do with their number."""
    rng = np.random.default_rng(0)
    ends = np.cumsum(rng.integers(1, 7, round(count / 3.5)))
    if gaps == "exponential":
        shares = rng.exponential(1, len(ends))
    else:
        shares = rng.choice([1, 1, 6], len(ends)) * rng.uniform(0.8, 1.2, len(ends))
    steps = inner_ns * rng.uniform(0.9, 1.1, ends[-1])
    steps[ends - 1] = 0
    steps[ends - 1] = shares / shares.sum() * (len(steps) * SECOND / rate - steps.sum())
    return START + np.cumsum(steps).astype(np.int64)


@pytest.mark.parametrize("gaps", ["exponential", "two lengths"])
@pytest.mark.parametrize(("rate", "inner_ns"), [(42, 3_800_000), (5200, 48_000)])
def test_samples_in_uneven_clumps_have_their_mean_rate(tmp_path, rate, inner_ns, gaps):
    stamps = clumps(rate, inner_ns, gaps, 1500)
    stamps[1000:] += 3 * SECOND  # a drop-out
    stamps[1200:] += 60 * SECOND  # a pause
    messages = [("/m", FIELD, t, field(t, n)) for n, t in enumerate(stamps.tolist())]
    (recording,) = load_data(write(tmp_path / "bag", messages))
    shown = describe_data([recording])["sensors"][0]["rate"]
    assert shown == sensor_rate([recording]) == pytest.approx(rate, rel=0.03)
    assert (recording.series[0].times_ns == stamps).all()
    # The node has only the first seconds, whose own mean differs by chance.
    assert live(messages)[0].tick_rate == pytest.approx(rate, rel=0.15)


@pytest.mark.parametrize("gaps", ["exponential", "two lengths"])
def test_uneven_clumps_that_share_a_stamp_are_spread_near_it(gaps):
    stamps = clumps(42, 0, gaps, 3000)
    times = Series(("a",), np.arange(len(stamps), dtype=float)[:, None], stamps, stamps).times_ns
    assert rate_of(times) == pytest.approx(42, rel=0.1)
    assert np.abs(times - stamps).max() < SECOND


@pytest.mark.parametrize(("kept", "lost"), [(50, 200), (15, 3), (6, 1)])
def test_drop_outs_that_keep_coming_leave_the_sensors_own_rate(kept, lost):
    places = np.arange(5000)
    assert rate_of(START + places[places % (kept + lost) < kept] * 10 * MS) == 100


def robot(first_grip_s):
    times = (START + np.arange(1600) * 5 * MS).tolist()
    sent = [(t, joints(t, elbow=n)) for n, t in enumerate(times)]
    sent += [(t + 1, joints(t - 400 * MS, finger=1)) for t in times[int(200 * first_grip_s) :: 40]]
    return [("/j", JOINTS, t, raw) for t, raw in sorted(sent)]


BOTH = ("/j:position.elbow", "/j:position.finger")


def test_a_slow_gripper_is_found_and_gives_the_same_ticks_live(tmp_path):
    (recording,) = load_data(write(tmp_path / "bag", robot(1.5)))
    intake, ticks = live(robot(1.5))
    assert recording.channels == intake.channels == BOTH and intake.tick_rate == 200
    assert rows(ticks) == rows(lay_on_grid(recording, BOTH, 200))
    assert len(rows(ticks)) == 1299 and not any(block.stale for block in ticks)


def test_another_publishers_joints_are_no_missing_values_but_a_lost_one_is(tmp_path):
    def sensor(name, *more):
        sent = [(t, joints(t, elbow=1, wrist=2)) for t in range(START, START + SECOND, 20 * MS)]
        sent += [(t + 1, joints(t, finger=3)) for t in range(START, START + SECOND, 100 * MS)]
        bag = write(tmp_path / name, [("/j", JOINTS, *message) for message in (*sent, *more)])
        return describe_data(load_data(bag))["sensors"][0]

    assert "missing_values" not in sensor("whole")
    end = START + SECOND
    assert sensor("lacking", (end, joints(end, elbow=1, wrist=np.nan)))["missing_values"] == 1


def test_a_gripper_that_starts_late_is_named_and_can_be_asked_for(tmp_path):
    bag = write(tmp_path / "bag", robot(6.5))
    (recording,) = load_data(bag)
    intake, _ = live(robot(6.5))
    assert recording.channels == intake.channels == BOTH[:1]
    assert BOTH[1] in recording.remarks[0] and intake.late_channels("/j") == [BOTH[1]]
    assert load_data(bag, reading=Reading(channels=BOTH))[0].channels == BOTH
    assert live(robot(6.5), {"/j": []}, BOTH, 200)[0].channels == BOTH
    (finger,) = load_data(bag, reading=Reading(["/j:finger"]))
    assert describe_data([finger])["sensors"][0] == {"channels": [BOTH[1]], "rate": 5, "samples": 8}
