"""Two sessions hear the same things. One is calm, and to the other everything comes late."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from rig import Rig, Sensor
from spike_core import load_model
from spike_core.formats.model_file import model_to_bytes
from spike_core.session.outputs import Verdict
from support import PERIOD, motion

NAMES = st.sampled_from(["slow", "odd", "still", "ODD"])
COMMANDS = st.one_of(
    st.tuples(st.sampled_from(["undo", "move"])),
    st.tuples(st.just("forget"), NAMES),
    st.tuples(st.just("rename"), NAMES, NAMES),
    st.tuples(st.just("load"), st.sampled_from(["yard", "other", "absent"])),
    st.tuples(st.just("save"), st.just("yard"), st.just(True)),
    st.tuples(st.just("restore"), st.integers(1, 6)),
)


class Twins(RuleBasedStateMachine):
    def __init__(self, models):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        folders = [shutil.copytree(models, self.root / name) for name in ("calm", "busy")]
        self.calm, self.busy = self.rigs = [Rig(f, f / "yard.spike") for f in folders]
        self.other = load_model(models / "other.spike").frontend
        self.in_flight, self.recorded = [], []
        self.asked, self.seed = 0, 0

    def teardown(self):
        try:
            self.compare()
            for rig in self.rigs:
                rig.stop()
        finally:
            shutil.rmtree(self.root)

    def send(self, label, ticks, size=20, lost=0):
        """Each twin loses the same ticks, but gets the rest in blocks of another size."""
        self.seed += 1
        samples = motion(label, ticks, self.seed)
        for rig in self.rigs if lost else ():
            rig.sensor.messages(samples[:lost])
        self.calm.deliver(self.calm.sensor.messages(samples[lost:], 1024))
        self.calm.settle()
        self.in_flight += self.busy.sensor.messages(samples[lost:], size)

    def arrive(self, count=None):
        due = self.in_flight[:count]
        del self.in_flight[:count]
        self.busy.deliver(due)
        self.busy.handshake()
        self.recorded += due

    @rule(label=NAMES, ticks=st.integers(40, 200), size=st.integers(1, 70), lost=st.integers(0, 1))
    def sense(self, label, ticks, size, lost):
        self.send(label, ticks, size, 15 * lost)

    @rule(count=st.integers(1, 30))
    def deliver_some(self, count):
        self.arrive(count)

    @rule(count=st.integers(1, 3))
    def work_a_little(self, count):
        self.busy.jobs.work(count)
        self.busy.collect()

    @rule(first=st.integers(0, 500))
    def repeat_old_messages(self, first):
        self.busy.deliver(self.recorded[first % (len(self.recorded) + 1) :][:20])

    @rule(same_weights=st.booleans())
    def play_a_bag_of_spikes(self, same_weights):
        frontend = self.busy.sensor.custody.encoder if same_weights else self.other
        self.busy.deliver(Sensor(frontend).messages(motion("buzz", 60)))
        self.busy.remote.announced(frontend)
        self.busy.handshake()

    @rule(label=NAMES, back=st.integers(0, 40), ticks=st.integers(1, 60), size=st.integers(1, 70))
    def teach(self, label, back, ticks, size):
        self.send(label, 100, size)
        end_ns = (self.calm.sensor.tick - back) * PERIOD
        self.asked += 1
        for rig in self.rigs:
            rig.session.teach(label, end_ns - ticks * PERIOD, end_ns)
        self.calm.settle()

    @rule(label=NAMES)
    def teach_on_another_clock(self, label):
        self.send(label, 40)
        self.asked += 1
        for rig in self.rigs:
            rig.session.teach(label, 5 * PERIOD, 50 * PERIOD)

    @rule(label=NAMES, ticks=st.integers(5, 300), size=st.integers(1, 70), jump=st.booleans())
    def hold(self, label, ticks, size, jump):
        self.arrive()
        self.asked += 1
        for rig in self.rigs:
            rig.session.hold(label, 2.5)
        self.send(label, ticks, size)
        if jump:
            for rig in self.rigs:
                rig.sensor.jump(100_000)
            self.send("buzz", 50, size)
        self.arrive()
        assert not (jump and self.busy.session.held_label)
        for rig in self.rigs:
            rig.session.hold("", 2.5)

    @rule(command=COMMANDS)
    def command(self, command):
        self.arrive()
        calm, busy = (rig.do(*command) for rig in self.rigs)
        assert calm.success == busy.success

    @rule(foreign=st.booleans())
    def restart_the_encoder(self, foreign):
        self.arrive()
        for rig in self.rigs:
            rig.settle()
            frontend = self.other if foreign else load_model(rig.file).frontend
            rig.sensor = Sensor(frontend, tick=rig.sensor.tick)
            rig.settle(5)
            rig.remote.announced(frontend)
            rig.settle()
        self.recorded = []

    @rule()
    def restart(self):
        self.compare()
        before = self.busy.saved_form
        for rig in self.rigs:
            rig.restart()
        assert self.busy.saved_form == before
        self.recorded = []

    @rule()
    def kill(self):
        """Only lessons that had no answer may go. The calm twin then starts from the same files."""
        self.busy.collect()
        answered = model_to_bytes(self.busy.history.model)
        self.calm.kill()
        shutil.rmtree(self.calm.folder.path)
        shutil.copytree(self.busy.folder.path, self.calm.folder.path)
        for rig in self.rigs:
            rig.restart(killed=True)
            rig.answers.clear()
        assert self.busy.saved_form == answered and not self.busy.damage
        self.in_flight, self.recorded, self.asked = [], [], 0

    @rule()
    def compare(self):
        self.arrive()
        for rig in self.rigs:
            rig.settle()
        calm, busy = ([a for a in rig.answers if a.verdict != Verdict.UNDONE] for rig in self.rigs)
        assert len(calm) == len(busy) == self.asked
        assert learned(calm) == learned(busy)
        assert self.calm.saved_form == self.busy.saved_form

    @invariant()
    def what_is_answered_as_learned_is_on_disk(self):
        assert all(a.saved for a in self.busy.answers if a.verdict == Verdict.LEARNED)

    @invariant()
    def scores_are_finite(self):
        assert all(np.isfinite(label.scores).all() for label in self.busy.labels[-1:])


def learned(answers):
    return [(a.interval, a.seconds) for a in answers if a.verdict == Verdict.LEARNED]


def test_every_lesson_is_answered_none_is_lost_and_timing_changes_nothing(small_models):
    seeded = settings(
        max_examples=40, stateful_step_count=30, derandomize=True, database=None, deadline=None
    )
    run_state_machine_as_test(lambda: Twins(small_models), settings=seeded)
