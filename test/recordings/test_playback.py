"""A model gets the same numbers in the same channels from tables and from their messages."""

import numpy as np
import pytest

import bagging
from spike_core import Reading, SpikeError, load_data
from spike_core.base.node_settings import InputSettings
from spike_core.recordings.bag_types import standard_types
from spike_core.recordings.bag_writer import write_bag
from spike_core.recordings.channels import IMU_FIELDS, match_channels, numbered
from spike_core.recordings.fields import SAMPLE
from spike_core.recordings.playback import Playback
from spike_core.recordings.recording import SECOND, Recording, Series
from spike_core.sampling.intake import Intake

ACC, GYRO = IMU_FIELDS[:3], IMU_FIELDS[3:]
VALUES = dict(zip([*IMU_FIELDS, "speed", "current", "load"], range(1, 10), strict=True))


def run(**sensors):
    """Each channel holds its own constant."""
    series = []
    for sensor, fields in sensors.items():
        samples = np.tile([float(VALUES[field]) for field in fields], (100, 1))
        series.append(Series.regular([f"{sensor}:{field}" for field in fields], samples, 100))
    return Recording("run", tuple(series))


def arrays():
    """A motor's current and a wheel's speed, with no names."""
    values = {"motor:data.0": VALUES["current"], "wheel:data.0": VALUES["speed"]}
    series = (Series.regular([name], np.full((100, 1), x), 100) for name, x in values.items())
    return Recording("run", tuple(series))


def from_bag(recording, wanted, folder, topics=()):
    write_bag([recording], folder / "bag")
    (bag,) = load_data(folder / "bag", reading=Reading(topics, channels=wanted))
    row = np.concatenate([series.samples[0] for series in bag.series])
    return row[match_channels(wanted, bag.channels)].tolist()


def live(recording, wanted, _, topics=()):
    return heard(Playback([recording], wanted), wanted, topics)


def live_with_no_model_in_the_replay(recording, wanted, _, topics=()):
    return heard(Playback([recording]), wanted, topics)


def heard(playback, wanted, topics):
    store = standard_types()
    intake = Intake(InputSettings(), {topic: [] for topic in topics}, wanted, 100)
    for topic, kind in playback.sensors.items():
        intake.add_topic(f"/{topic}", kind, lambda raw, k=kind: store.deserialize_cdr(raw, k))
    for time_ns, topic, data in playback.events(SECOND):
        intake.receive(f"/{topic}", data, time_ns)
    intake.try_start(3 * SECOND)
    return intake.sampler.take()[0].samples[-1].round(6).tolist()


@pytest.mark.parametrize("play", [from_bag, live])
@pytest.mark.parametrize(
    ("sensors", "wanted"),
    [
        ({"acc": ACC, "gyro": GYRO}, [*GYRO, *ACC]),
        ({"acc": ACC, "gyro": GYRO}, [f"gyro:{f}" for f in GYRO] + [f"acc:{f}" for f in ACC]),
        ({"motor": ["current"], "wheel": ["speed"]}, ["wheel:speed", "motor:current"]),
        ({"imu": IMU_FIELDS, "wheel": ["speed"]}, ["wheel:speed", *(f"imu:{f}" for f in GYRO)]),
    ],
)
def test_a_file_per_sensor_meets_a_model_with_another_order(tmp_path, play, sensors, wanted):
    expected = [VALUES[channel.rpartition(":")[2]] for channel in wanted]
    assert play(run(**sensors), wanted, tmp_path) == expected


@pytest.mark.parametrize("play", [from_bag, live])
def test_arrays_that_a_model_cannot_tell_apart_must_be_named_in_order(tmp_path_factory, play):
    recording, wanted = arrays(), ["speed", "current"]
    with pytest.raises(SpikeError, match="name the topics in the order"):
        play(recording, wanted, tmp_path_factory.mktemp("a"))
    assert play(recording, wanted, tmp_path_factory.mktemp("b"), ["/wheel", "/motor"]) == [7, 8]


@pytest.mark.parametrize("play", [from_bag, live_with_no_model_in_the_replay])
def test_arrays_meet_a_model_by_the_names_of_their_topics(tmp_path, play):
    assert play(arrays(), ["wheel:speed", "motor:current"], tmp_path) == [7, 8]


def table(*fields):
    samples = np.tile([float(VALUES[field]) for field in fields], (100, 1))
    return Recording("run", (Series.regular(fields, samples, 100),))


@pytest.mark.parametrize("play", [from_bag, live, live_with_no_model_in_the_replay])
@pytest.mark.parametrize("topics", [(), ["/samples"]])
@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (["load", "speed", "current"], [9, 7, 8]),
        (["/samples:current", "/samples:speed"], [8, 7]),
        (numbered(3), [7, 8, 9]),
        ([f"/samples:{name}" for name in numbered(3)], [7, 8, 9]),
    ],
)
def test_a_samples_numbers_meet_a_model_by_name_if_it_has_names(
    tmp_path, play, topics, wanted, expected
):
    assert play(table("speed", "current", "load"), wanted, tmp_path, topics) == expected


def test_an_array_beside_a_sample_does_not_take_its_names_away(tmp_path):
    both = Recording("run", (*run(motor=["speed", "load"]).series, arrays().series[1]))
    wanted = ["motor:load", "motor:speed", "wheel:data.0"]
    assert from_bag(both, wanted, tmp_path) == [9, 7, 7]


def test_a_converted_table_with_other_columns_is_refused_unless_taken_by_place(tmp_path_factory):
    recording, wanted = table("speed", "current"), ["speed", "load"]
    with pytest.raises(SpikeError, match="needs load"):
        from_bag(recording, wanted, tmp_path_factory.mktemp("a"))
    assert from_bag(recording, wanted, tmp_path_factory.mktemp("b"), ["/samples:data.*"]) == [7, 8]


def test_the_order_of_a_samples_numbers_may_change_on_the_topic(tmp_path):
    messages = [
        ("/samples", SAMPLE, event.time_ns, event.data)
        for n, fields in enumerate([("speed", "load"), ("load", "speed")], 1)
        for event in Playback([table(*fields)]).events(n * SECOND)
    ]
    (recording,) = load_data(bagging.write(tmp_path / "bag", messages))
    assert recording.series[0].samples.tolist() == [[7, 9]] * 200
    assert bagging.live(messages)[0].frame_id == "sensor"
    (chosen,) = load_data(tmp_path / "bag", reading=Reading(["/samples:load"]))
    assert chosen.series[0].samples.tolist() == [[9]] * 200


def test_another_column_never_takes_the_place_of_a_missing_one():
    first, other = run(motor=["speed", "current"]), run(motor=["speed", "load"])
    with pytest.raises(SpikeError, match="lacks some of"):
        Playback([first, other])
    with pytest.raises(SpikeError, match="needs motor:current"):
        Playback([other], first.channels)
