"""The bridge on a pseudo-terminal, behind which the exported C runs."""

import os
import re
import sys
import threading
import time
from contextlib import suppress

import pytest

from benchmarks import firmware_tools as tools
from benchmarks.harness import wait_for
from spike_core import save_model, train
from spike_core.export.exported import export
from spike_core.recordings.messages import nanoseconds
from spike_encoder_ros.port import Port
from spike_msgs.msg import Label
from spike_msgs.srv import Load
from spike_node_base.diagnostics import ERROR, OK, WARN
from support import CLASSES, PERIOD, ROOT, motion, stream, write_csv

SMALL = {"neurons": 24, "fit": "selected", "hidden": [0], "window_s": 0.5}


class Board(threading.Thread):
    """Sends a program's frames at their pace, with a clock that is 2% fast."""

    def __init__(self, port, frame_ticks):
        super().__init__(daemon=True)
        self.port, self._frame_s = port, frame_ticks * PERIOD / 1e9 / 1.02
        self._writes, self._end, self.noisy, self.done = iter(()), None, False, False
        self.start()

    def plug_in(self):
        self._end, host_end = os.openpty()
        self.port.symlink_to(os.ttyname(host_end))
        os.close(host_end)

    def unplug(self):
        end, self._end = self._end, None
        self.port.unlink()
        os.close(end)

    def boot(self, folder, label):
        self._writes = iter(
            tools.frame_by_frame(tools.on_host(folder, motion(label, 4000), "--link"))
        )

    def run(self):
        due_s = time.monotonic()
        while not self.done:
            due_s += self._frame_s
            time.sleep(max(0, due_s - time.monotonic()))
            data = next(self._writes, b"")
            with suppress(OSError, TypeError):  # unplugged
                os.write(self._end, data[1:] if self.noisy and data[1] % 3 == 0 else data)


@pytest.fixture
def board(tmp_path, firmware):
    board = Board(tmp_path / "tty", firmware[0].slots.frame_ticks)
    yield board
    board.done = True


@pytest.fixture(scope="module")
def firmware():
    return [export(train([stream(CLASSES, 400)], SMALL | {"seed": seed})) for seed in (0, 1)]


def next_label(robot, wanted):
    seen = len(robot.labels)
    return wait_for(lambda: [label for label in robot.labels[seen:] if wanted(label)])[-1]


@pytest.mark.one_executor
def test_it_labels_learns_and_recovers_from_each_fault(robot, board, firmware, tmp_path):
    own, other = (tools.build(f, tmp_path / str(n), "CFLAGS=") for n, f in enumerate(firmware))
    save_model(firmware[0].link, model := tmp_path / "link.spike")
    save_model(firmware[1].link, tmp_path / "other.spike")
    robot.start("bridge", model=model, port=board.port, frame_id="paw")
    robot.start("classifier", model=model, model_dir=tmp_path)
    assert robot.status("bridge: link", "is not there")["level"] == ERROR

    board.plug_in()
    board.boot(own, "buzz")
    label = next_label(robot, lambda label: label.name == "buzz")
    assert label.header.frame_id == "paw"
    assert abs(nanoseconds(label.header.stamp) - time.time_ns()) < 2e9

    board.boot(own, "odd")
    assert robot.status("bridge: link", "rebooted")["level"] == WARN
    next_label(robot, lambda label: label.best)
    assert robot.set("classifier", "teach_label", "odd").successful
    next_label(robot, lambda label: label.name == "odd")
    assert robot.set("classifier", "teach_label", "").successful

    board.noisy = True
    assert int(robot.status("bridge: link", "noise")["lost frames"]) > 0
    board.noisy = False

    board.unplug()
    assert robot.status("bridge: link", "unplugged")["level"] == ERROR
    wait_for(lambda: robot.labels[-1].status == Label.STALE)

    board.plug_in()
    board.boot(other, "odd")
    assert robot.status("bridge: link", "another model")["level"] == ERROR
    next_label(robot, lambda label: label.status == Label.FOREIGN)

    board.boot(own, "odd")
    next_label(robot, lambda label: label.name == "odd")
    assert robot.status("bridge: link", "receiving")["level"] == OK
    assert "the encoder is in the chip" in robot.call(Load, "classifier/load", name="other").message


@pytest.mark.one_executor
def test_a_model_that_was_not_exported_is_refused(robot, stream_model):
    bridge = robot.start("bridge", model=stream_model, port="loop://")
    assert bridge.wait(60) == 1 and "use the link.spike" in bridge.output


def test_a_port_that_another_bridge_holds_is_named():
    ends = os.openpty()
    first, second = (Port(os.ttyname(ends[1]), 115200) for _ in range(2))
    assert first.open() and not second.open() and "in use" in second.trouble
    first.close()
    assert second.open()
    second.close()
    for end in ends:
        os.close(end)


@pytest.mark.one_executor
@pytest.mark.skipif(bool(tools.MISSING), reason=f"needs: {tools.HOW_TO_INSTALL}")
def test_the_demo_runs_firmware_under_qemu_into_the_view(robot, tmp_path):
    data = write_csv(tmp_path / "walk.csv", stream(CLASSES * 2, 200))
    arguments = ["-m", "benchmarks.firmware_demo", "--data", data, "--seconds", "2"]
    demo = robot.run([sys.executable, *arguments], 200, cwd=ROOT)
    assert demo.wait(200) == 0, demo.output
    assert all(re.search(rf"^\d+\.\d+  {name}", demo.output, re.MULTILINE) for name in CLASSES)
    labels, right = re.search(r"(\d+) labels for 600 ticks, (\d+)% right", demo.output).groups()
    assert int(labels) > 540 and int(right) > 80
