"""Real firmware's bytes, through a wire that the test damages, to a receiver with its own clock."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import firmware_tools as tools
from spike_core.encoders.device import Device
from spike_core.export import frames
from spike_core.export.receiver import Receiver
from spike_core.recordings.recording import SECOND
from support import CLASSES, PERIOD, motion

START = 1_700_000_000 * SECOND
SAMPLES = np.vstack([motion(label, 1500) for label in CLASSES])  # the sequence number wraps


def sent_per_frame(folder):
    return tools.frame_by_frame(tools.on_host(folder, SAMPLES, "--link"))


@pytest.fixture(scope="module")
def writes(built):
    return sent_per_frame(built("resonator")[1])


class Wire:
    def __init__(self, exported):
        self.receiver, self.ticks = Receiver(exported.link.frontend), exported.slots.frame_ticks
        self.elapsed_ns, self.set_forward_ns, self.blocks = 0, 0, []

    @property
    def now_ns(self):
        return START + self.elapsed_ns + self.set_forward_ns

    def send(self, writes, drift=0.0, delays_ns=()):
        """Gives the new blocks, and how far each one's last stamp is from the truth."""
        before, errors, delays_ns = len(self.blocks), [], iter(delays_ns)
        for data in writes:
            self.elapsed_ns += round(self.ticks * PERIOD / (1 + drift))
            delay_ns = int(next(delays_ns, 0))
            new = self.receiver.feed(data, self.now_ns + delay_ns, self.elapsed_ns + delay_ns)
            errors += [(b.first + len(b.spikes) - 1) * PERIOD - self.now_ns for b in new[-1:]]
            self.blocks += new
        return self.blocks[before:], np.array(errors) / SECOND

    @property
    def cause(self):
        trouble = self.receiver.log.trouble(self.elapsed_ns)
        return trouble.cause if trouble else ""


@pytest.fixture
def wire(built):
    return Wire(built("resonator")[0])


def follow_each_other(blocks):
    ends = [(block.epoch, block.first + len(block.spikes)) for block in blocks]
    return ends[:-1] == [(block.epoch, block.first) for block in blocks[1:]]


def test_a_sound_link_gives_exactly_the_twins_spikes(built, wire, writes):
    blocks, errors = wire.send(writes)
    twin = Device(built("resonator")[0].link.frontend).raster(SAMPLES)
    assert np.array_equal(np.vstack([block.spikes for block in blocks]), twin)
    assert follow_each_other(blocks) and np.abs(errors).max() <= 0.01 and not wire.cause


@pytest.mark.parametrize("drift", [-0.02, 0.02])
def test_stamps_follow_ros_time_under_drift_and_late_reads(wire, writes, drift):
    delays_ns = np.random.default_rng(0).exponential(0.01 * SECOND, len(writes))
    blocks, errors = wire.send(writes, drift, delays_ns)
    assert follow_each_other(blocks) and np.abs(errors).max() < 0.04
    assert wire.receiver.log.drift == pytest.approx(drift, abs=0.005)
    assert not wire.cause and not any(block.stale for block in blocks)


def test_the_chips_counter_wraps_without_a_break(wire, writes):
    def later(write):
        *hello, spikes, _ = filter(None, [*write.split(frames.END), b"."])
        if not hello:
            return write
        content = bytearray(frames.unstuffed(hello[0])[:-2])
        content[9:] = ((int.from_bytes(content[9:], "little") - 100) % 2**32).to_bytes(4, "little")
        checked = bytes(content) + frames.crc_hqx(content, 0xFFFF).to_bytes(2, "big")
        return frames.cobs.encode(checked) + frames.END + spikes + frames.END

    blocks, _ = wire.send(map(later, writes))
    log = wire.receiver.log
    assert follow_each_other(blocks) and (log.frames, log.damaged, log.reboots) == (500, 0, 0)


@pytest.mark.parametrize("drift", [-0.5, 0.1, 1.0])
def test_a_chip_at_the_wrong_rate_is_stale(wire, writes, drift):
    assert wire.send(writes[:100], drift)[0][-1].stale
    assert wire.cause == "the chip does not tick at the model's 100 Hz"
    blocks, errors = wire.send(writes[100:300])
    assert not blocks[-1].stale and abs(errors[-1]) < 0.02 and not wire.cause


@pytest.mark.parametrize("seconds", [-3600, 3600])
def test_it_follows_a_jump_of_ros_time(wire, writes, seconds):
    before, _ = wire.send(writes[:100])
    wire.set_forward_ns = seconds * SECOND
    after, errors = wire.send(writes[100:200])
    assert after[-1].epoch != before[-1].epoch and np.abs(errors[12:]).max() < 0.02
    assert not any(block.stale for block in after)


def test_a_host_that_stalls_loses_nothing(wire, writes):
    wire.send([*writes[:50], *[b""] * 39, b"".join(writes[50:60])])
    wire.blocks += wire.receiver.feed(b"".join(writes[60:90]), wire.now_ns, wire.elapsed_ns)
    _, errors = wire.send(writes[90:120])
    assert follow_each_other(wire.blocks) and np.abs(errors).max() <= 0.01


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.dictionaries(st.integers(2, 57), st.tuples(st.integers(0, 9), st.binary(max_size=9))))
def test_damage_costs_only_the_frames_that_it_touches(built, writes, damage):
    def damaged(number, data):
        at, noise = damage.get(number, (0, None))
        return data if noise is None else data[:at] + noise + data[at + 1 :]

    sound, wire = (Wire(built("resonator")[0]) for _ in range(2))
    expected = {block.first: block for block in sound.send(writes[:60])[0]}
    blocks, _ = wire.send(damaged(*entry) for entry in enumerate(writes[:60]))
    stride = built("resonator")[0].slots.stride
    assert len(blocks) >= 60 - len(damage)
    for block in blocks:  # a line's bit lasts for a stride, so the first ticks may lack theirs
        assert np.array_equal(block.spikes[stride:], expected[block.first].spikes[stride:])
    if len(blocks) < 60:
        assert any(block.after_loss for block in blocks) or wire.blocks[-1].epoch != blocks[0].epoch
        assert "noise, or lost bytes" in wire.cause or min(damage) < 5
    wire.send(writes[60:130])
    assert not wire.cause


@pytest.mark.parametrize("first_heard", [0, 3])
def test_a_reboot_is_named_even_if_its_hello_is_lost(wire, writes, first_heard):
    before, _ = wire.send([*writes[:70], writes[70][:5]])
    after, errors = wire.send([*[b""] * first_heard, *writes[first_heard:30]])
    assert wire.cause == "the chip has rebooted" and wire.receiver.log.reboots == 1
    assert after[-1].epoch != before[-1].epoch and np.abs(errors).max() <= 0.01
    wire.send(writes[30:100])
    assert not wire.cause


def test_a_reboot_is_named_even_if_no_hello_came_before_it(wire, writes):
    wire.send([*writes[3:8], *writes[:5]])
    assert wire.cause == "the chip has rebooted" and not wire.receiver.log.lost


def test_after_a_silence_the_stamps_are_right_at_once(wire, writes):
    wire.send([*writes[:20], *[b""] * 300])
    assert wire.cause == "no bytes come from the chip"
    blocks, errors = wire.send(writes[320:340])
    assert len(blocks) == 20 and np.abs(errors).max() <= 0.01 and not wire.cause


def test_a_wrong_baud_rate_gives_no_spikes(wire):
    rng = np.random.default_rng(0)
    assert not wire.send(rng.bytes(200) for _ in range(500))[0]
    assert "check the baud rate" in wire.cause


def test_other_firmware_is_foreign_until_the_right_one_is_flashed(built, wire, writes):
    other, folder = built("reservoir")
    wire.send(writes[:30])
    blocks, _ = wire.send(sent_per_frame(folder)[5:60])
    assert {(b.encoder, b.stale) for b in blocks} == {(other.link.frontend.identity, True)}
    assert f"another model: its encoder is {other.link.frontend.identity:x}" in wire.cause
    blocks, _ = wire.send(writes[:70])
    assert len(blocks) == 70 and follow_each_other(blocks) and not wire.cause
