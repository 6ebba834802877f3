"""Killing the classifier at random moments while it learns and saves."""

import signal
import tempfile
import time

import numpy as np

from benchmarks.imu_source import imu_stream
from spike_core import SpikeError, load_model, save_model, train
from spike_core.recordings.bag_writer import write_bag

AUTOSAVE_S = 2.0
LESSON_S = 0.2  # between lessons


def kills(options, count, seed):
    """How many files loaded, and the age in seconds of the oldest lesson that one lacked."""
    from benchmarks.harness import Robot, node_command, wait_for
    from spike_msgs.msg import Label, Teach

    rng, recording = np.random.default_rng(seed), imu_stream(options, 100)
    lessons = loaded = 0
    worst_s = 0.0
    with tempfile.TemporaryDirectory() as folder, Robot(folder) as robot:
        save_model(train([recording], {}), model := robot.folder / "m.spike")
        write_bag([recording], bag := robot.folder / "bag")
        labels, teach = (
            robot.listen(Label, "label", 1),
            robot.node.create_publisher(Teach, "teach", 100),
        )
        robot.start("encoder", 3600, model=model, topics="[imu/data]", clock="node")
        robot.run(
            [
                *node_command("replay", robot.namespace, {"dataset": bag, "loop": True}),
                "-r",
                "teach:=unused",
            ],
            3600,
        )
        for _ in range(count):
            labels.clear()
            classifier = robot.start("classifier", model=model, autosave_s=AUTOSAVE_S)
            wait_for(
                lambda: sum(bool(x.best) for x in labels) > 20 and teach.get_subscription_count()
            )
            sent, until = [], time.monotonic() + rng.uniform(1, 2) * AUTOSAVE_S
            while time.monotonic() < until:
                teach.publish(Teach(label=recording.intervals[len(sent) % 4].label, last_s=0.1))
                sent.append(time.monotonic())
                time.sleep(LESSON_S * rng.uniform(0.5, 1.5))
            killed = time.monotonic()
            classifier.stop(signal.SIGKILL)
            try:
                saved = max(
                    (load_model(p).lessons for p in robot.folder.glob("ros/spike/*/*/*.spike")),
                    default=0,
                )
            except SpikeError:
                continue
            missing = sent[saved - lessons :]
            loaded, lessons = loaded + 1, saved
            worst_s = max(worst_s, killed - missing[0] if missing else 0)
    return loaded, worst_s
