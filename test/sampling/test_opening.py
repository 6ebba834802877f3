"""The rate and the channels that a live encoder takes from a topic's first seconds."""

import numpy as np
import pytest

from bagging import FIELD, JOINTS, MS, START, field, joints, live, rows, write
from spike_core import Reading, load_data
from spike_core.reports.describe import describe_data
from spike_core.runtime.offline import cold_frontend
from spike_core.sampling.grid import lay_on_grid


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
