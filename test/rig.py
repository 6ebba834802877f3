"""A session and an encoder, joined by lists, so that a test decides when anything arrives."""

import math
from collections import deque
from dataclasses import replace

from spike_core import load_model
from spike_core.base.node_settings import KeepingSettings, TeachingSettings
from spike_core.base.settings import NetworkSettings
from spike_core.formats.model_file import model_to_bytes
from spike_core.learning.learner import Feedback
from spike_core.runtime.encoding import Encoding
from spike_core.sampling.ticks import Ticks
from spike_core.session.folder import ModelFolder, starting_state
from spike_core.session.handshake import Custody
from spike_core.session.history import History
from spike_core.session.keeper import Keeper
from spike_core.session.outputs import Answer
from spike_core.session.remote import Remote
from spike_core.session.session import Session, SessionSettings
from support import PERIOD, motion

SMALL = {"neurons": 48, "hidden": [4], "window_s": 0.2}


class Jobs(deque):
    """An executor that works only when it is told to."""

    submit = deque.append

    def work(self, most=math.inf):
        while self and (most := most - 1) >= 0:
            self.popleft()()

    shutdown = work


class Sensor:
    """The encoder's side. Without `cold` it is like a node that was given a model."""

    def __init__(self, frontend, cold=False, tick=10_000):
        self.tick, self.restart, self.epoch = tick, False, 7
        self.custody = Custody(lambda _: cold, self.adopt)
        self.alive = set()
        self.adopt(frontend)

    def adopt(self, frontend):
        self.epoch += 1000
        self.encoding = Encoding(frontend, self.epoch)
        self.custody.begin_run(frontend)

    def jump(self, ticks):
        self.tick, self.restart = self.tick + ticks, True

    def messages(self, samples, size=20, stale=False):
        sent = []
        for start in range(0, len(samples), size):
            ticks = Ticks(self.tick, PERIOD, samples[start : start + size], self.restart, stale)
            self.tick, self.restart = ticks.stop, False
            for block in self.encoding.feed(ticks):
                sequence = self.custody.next_sequence("")
                sent.append((block._replace(spikes=block.spikes.copy()), sequence))
        return sent


class Rig:
    def __init__(self, folder, file="", sensor=None, name="/classifier", **values):
        self.folder, self.file, self.name = ModelFolder(str(folder)), str(file), name
        self.sensor = sensor or Sensor(load_model(file).frontend)
        self.now_s = 0.0
        self.answers, self.replies, self.labels = [], {}, []
        self.start(**values)

    def start(self, frozen=False, live=True, **values):
        keeping, teaching = KeepingSettings().updated(values), TeachingSettings().updated(values)
        if frozen:
            self.history = History(starting_state(self.file), load_model(self.file))
        else:
            self.history, self.damage = self.folder.open_history(keeping, self.file, self.name)
        keeper = Keeper(self.history, NetworkSettings(hidden=(4,)), self.folder, self.file)
        self.settings = SessionSettings(teaching=teaching, keeping=keeping, frozen=frozen)
        self.jobs, self.live = Jobs(), live
        self.session = Session(keeper, self.settings, self.jobs)
        self.remote, self.commands = Remote(self.session), self.session.commands
        self.settle()

    def stop(self):
        self.session.close()
        self.collect()

    def kill(self):
        self.history.store.unlock()

    def restart(self, killed=False, **values):
        """Both sides, with the same command."""
        self.kill() if killed else self.stop()
        if self.file:
            self.sensor = Sensor(load_model(self.file).frontend, tick=self.sensor.tick)
        self.start(**values)

    def configure(self, **values):
        self.settings = replace(self.settings, teaching=self.settings.teaching.updated(values))
        self.session.configure(self.settings)

    @property
    def model(self):
        return self.session.in_force.model

    @property
    def saved_form(self):
        return model_to_bytes(self.model)

    def deliver(self, messages):
        for block, sequence in messages:
            self.labels += self.remote.receive(block, sequence, self.now_s)

    def handshake(self):
        self.labels += self.remote.encoder_is_there(self.live, self.now_s)
        self.sensor.alive.add(self.name)
        if question := self.remote.question(self.now_s):
            description = self.sensor.custody.answer(question.offer, self.name, self.sensor.alive)
            self.labels += self.remote.described(question, description, self.now_s)
        return question

    def collect(self):
        for output in self.session.outputs():
            if isinstance(output, Answer):
                self.answers.append(output)
            elif not isinstance(output, Feedback):
                self.replies[output.ticket] = output
            elif self.sensor.encoding.apply(output):
                self.sensor.custody.encoder = self.sensor.encoding.device.frontend
                self.remote.announced(self.sensor.custody.encoder)

    def settle(self, seconds=0.0):
        self.now_s += seconds
        self.labels += self.session.poll(self.now_s)
        while self.handshake() or self.jobs:
            self.jobs.work()
            self.collect()
        self.collect()

    def move(self, label, ticks=200, seed=0):
        """Send a motion, and give the label of its last tick."""
        self.deliver(self.sensor.messages(motion(label, ticks, seed)))
        self.settle()
        return self.labels[-1]

    def teach(self, label, like=None, ticks=200):
        self.move(like or label, ticks + 100, len(self.answers))
        self.session.teach(label, None, None, ticks / 100)
        self.settle()
        return self.answers[-1]

    def do(self, command, *arguments):
        ticket = getattr(self.commands, command)(*arguments)
        self.settle()
        return self.replies[ticket]
