"""Killing the classifier at random moments while it learns and saves."""

import signal
import tempfile
import time
from typing import NamedTuple

import numpy as np

from benchmarks.imu_source import imu_stream
from spike_core import save_model, train
from spike_core.recordings.bag_writer import write_bag
from spike_core.session.history import History
from spike_core.session.store import Store

AUTOSAVE_S = 0.5
LESSONS_PER_S = 20


class Kill(NamedTuple):
    opened: bool  # false if the history is missing or has any damage
    answered: int
    answered_but_lost: int
    oldest_lost_s: float  # of the lessons that were sent, answered or not


def kills(options, count, seed):
    from benchmarks.harness import Robot, wait_for
    from spike_msgs.msg import Label, Lesson, Teach

    rng, recording = np.random.default_rng(seed), imu_stream(options, 100)
    results, before = [], 0
    with tempfile.TemporaryDirectory() as folder, Robot(folder) as robot:
        save_model(train([recording], {}), model := robot.folder / "m.spike")
        write_bag([recording], bag := robot.folder / "bag")
        labels, answers = robot.listen(Label, "label", 1), robot.listen(Lesson, "lesson")
        teach = robot.node.create_publisher(Teach, "teach", 100)
        robot.start("encoder", 3600, model=model, topics="[imu/data]", clock="node")
        replay = robot.command("replay", dataset=bag, loop=True)
        robot.run([*replay, "-r", "teach:=unused"], 3600)

        def send(number):
            teach.publish(Teach(label=recording.intervals[number % 4].label, last_s=0.1))

        for _ in range(count):
            classifier = robot.start("classifier", model=model, autosave_s=AUTOSAVE_S)
            labels.clear()
            wait_for(lambda: sum(label.status <= Label.UNKNOWN for label in labels) > 20, 90)
            answers.clear()
            while not answers:  # a nameless lesson is refused, which shows that it is heard
                teach.publish(Teach())
                time.sleep(0.2)
            sent, until = [], time.monotonic() + rng.uniform(1, 4) * AUTOSAVE_S
            while time.monotonic() < until:
                send(len(sent))
                sent.append(time.monotonic())
                time.sleep(rng.uniform(0.5, 1.5) / LESSONS_PER_S)
            killed_s = time.monotonic()
            classifier.stop(signal.SIGKILL)
            time.sleep(0.2)  # for the last answers
            answered = sum(answer.status == Lesson.LEARNED for answer in answers)
            total = _lessons_kept(robot.folder / "ros/spike/autosave")
            kept = 0 if total is None else total - before
            oldest_s = killed_s - sent[kept] if kept < len(sent) else 0.0
            results.append(Kill(total is not None, answered, max(answered - kept, 0), oldest_s))
            before += kept
    return results


def _lessons_kept(autosaves):
    for folder in autosaves.glob("*/*"):
        history = History.resumed(store := Store(folder))
        if history and not store.damage:
            return history.model.lessons
    return None


def summary(results):
    """A table's header and its row."""
    figures = {
        "Kills": len(results),
        "Histories that opened": sum(kill.opened for kill in results),
        "Lessons answered": sum(kill.answered for kill in results),
        "Answered but lost": sum(kill.answered_but_lost for kill in results),
        "Oldest lost lesson (s)": f"{max(kill.oldest_lost_s for kill in results):.2f}",
    }
    passed = all(
        kill.opened and not kill.answered_but_lost and kill.oldest_lost_s < AUTOSAVE_S
        for kill in results
    )
    return [*figures, "Passed"], [*figures.values(), "yes" if passed else "NO"]
