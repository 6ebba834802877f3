"""Scales, offsets and rotations for a changed sensor, and the units in a table's header."""

import numpy as np
import pytest

from spike_core import Reading, SpikeError, load_data, load_model
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.recordings.corrections import corrected, correctors
from spike_core.recordings.recording import Recording, Series
from support import CLASSES, ROOT, stream, write_csv

SAMPLE = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]
ON_TOPIC = [f"/imu:{field}" for field in IMU_FIELDS]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["angular_velocity scale 0.5"], [1, 2, 3, 2, 2.5, 3]),
        (["/imu:linear_acceleration.z offset -1"], [1, 2, 2, 4, 5, 6]),
        (["az offset 1", "/imu scale 2"], [2, 4, 8, 8, 10, 12]),
        (["rotate 0 0 90"], [-2, 1, 3, -5, 4, 6]),
        (["angular_velocity rotate 90 0 90"], [1, 2, 3, 6, 4, 5]),
        (["ax offset 1", "rotate 0 0 90"], [-2, 2, 3, -5, 4, 6]),
    ],
)
def test_corrections_apply_in_their_order(texts, expected):
    assert correctors(texts, [ON_TOPIC])[0](SAMPLE) == expected


def test_a_recording_gets_the_same_numbers_as_its_live_samples_and_keeps_its_gaps():
    texts = ["angular_velocity rotate 10 20 30", "scale 0.3", "ax offset 0.1"]
    samples = np.random.default_rng(0).normal(size=(20, 6))
    samples[3, 0] = np.nan
    recording = Recording("run", (Series.regular(ON_TOPIC, samples, 100),))
    whole = corrected(recording, texts).series[0].samples
    np.testing.assert_array_equal(
        whole, list(map(*correctors(texts, [ON_TOPIC]), samples.tolist()))
    )
    assert np.isnan(whole).sum() == 1


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("gyro times 2", "is not of the form"),
        ("rotate 90", "is not of the form"),
        ("scale nan", "is not of the form"),
        ("magnetic_field scale 2", "finds no channel in /imu:linear_acceleration.x"),
        ("linear_acceleration.x rotate 0 0 90", "finds no x, y and z"),
    ],
)
def test_a_correction_that_cannot_work_is_refused(text, complaint):
    with pytest.raises(SpikeError, match=complaint):
        correctors([text], [ON_TOPIC])


def test_an_exact_correction_gives_the_labels_of_the_sound_sensor(spike, stream_model, tmp_path):
    sound = stream(CLASSES, 200, seed=5)
    changed = corrected(sound, ["rotate -90 0 0", "angular_velocity scale 64"])
    undo = "--correct", "angular_velocity scale 0.015625", "--correct", "rotate 90 0 0"
    paths = [
        write_csv(tmp_path / name / "run.csv", r) for name, r in (("a", sound), ("b", changed))
    ]
    expected = spike("classify", stream_model, paths[0])
    assert spike("classify", stream_model, paths[1]) != expected
    assert spike("classify", stream_model, paths[1], *undo) == expected


@pytest.mark.parametrize(
    "header",
    ["time,Acc X (g),Gyro X [°/s],Gyro Y (rad/s),Load (g)", "time,ax,gx,gy,load\ns,g,dps,rad/s,g"],
)
def test_the_units_in_a_header_are_converted_unless_they_are_kept(tmp_path, header):
    (path := tmp_path / "run.csv").write_text(f"{header}\n0.0,1,180,2,3\n0.1,2,90,1,4\n", "utf-8")
    (recording,) = load_data(path)
    assert recording.series[0].samples[0] == pytest.approx([9.80665, np.pi, 2, 3])
    assert any("from g to m/s^2" in remark for remark in recording.remarks)
    (kept,) = load_data(path, reading=Reading(keep_units=True))
    assert kept.series[0].samples[0].tolist() == [1, 180, 2, 3]


def test_a_model_of_format_1_reads_tables_as_it_was_trained_on_them(stream_model):
    old = load_model(ROOT / "test" / "formats" / "format1" / "stream.spike")
    assert old.frontend.reading(Reading()).keep_units
    assert not load_model(stream_model).frontend.reading(Reading()).keep_units
