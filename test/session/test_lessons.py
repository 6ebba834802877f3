import shutil
import tracemalloc

import pytest

from rig import Rig, Sensor
from spike_core import Pipeline, Status, load_model
from spike_core.learning.model import Model
from spike_core.session.outputs import Verdict
from spike_core.session.session import Phase
from support import CLASSES, PERIOD, motion

HOUR = 360_000  # ticks


def foreign(rig):
    rig.sensor = Sensor(load_model(rig.folder.path / "other.spike").frontend)
    rig.settle(5)
    assert rig.move("slow").status == Status.FOREIGN and rig.session.phase == Phase.FOREIGN


def test_a_lesson_on_a_foreign_encoder_is_refused_until_the_model_is_moved(rig):
    before = rig.saved_form
    foreign(rig)
    assert "`move`" in rig.teach("slow").message
    rig.session.hold("slow", 120)
    rig.move("slow")
    assert [a.verdict for a in rig.answers] == [Verdict.REFUSED] * 2 and rig.saved_form == before
    assert rig.do("move").success and not rig.do("move").success
    rig.teach("slow"), rig.teach("fast")
    assert [rig.move(name).name for name in ("slow", "fast")] == ["slow", "fast"]
    assert all(rig.do("undo").success for _ in range(3))
    assert rig.saved_form == before and rig.move("buzz").name == "buzz"


def test_a_lesson_in_flight_during_a_load_leaves_the_loaded_model_whole(rig):
    rig.move("odd")
    rig.session.teach("odd", None, None, 1.0)
    rig.commands.load("other")
    rig.session.teach("still", None, None, 1.0)
    rig.settle()
    assert [answer.verdict for answer in rig.answers] == [Verdict.LEARNED, Verdict.REFUSED]
    assert rig.model.classes == CLASSES and rig.move("fast").name == "fast"
    assert rig.do("undo").success and rig.model.classes == (*CLASSES, "odd")


BREAKS = {
    "loop": lambda rig: rig.sensor.jump(-150),
    "hour": lambda rig: rig.sensor.jump(HOUR),
    "stale": lambda rig: rig.deliver(rig.sensor.messages(motion("still", 20), stale=True)),
    "silence": lambda rig: rig.settle(1.5),
    "loss": lambda rig: rig.sensor.messages(motion("odd", 150)),
    "restart": lambda rig: rig.sensor.adopt(rig.model.frontend),
    "command": lambda rig: rig.do("forget", "buzz"),
    "learning off": lambda rig: rig.configure(learn=False),
}


@pytest.mark.parametrize("kind", BREAKS)
def test_a_held_label_ends_at_a_break(rig, kind):
    rig.move("slow")
    rig.session.hold("odd", 120)
    rig.move("odd", 250)
    assert rig.session.phase == Phase.TEACHING
    BREAKS[kind](rig)
    rig.move("slow", 300)
    (answer,) = rig.answers
    assert answer.seconds == pytest.approx(2.5) and "it ended because" in answer.message
    assert not rig.session.held_label and rig.move("slow").name == "slow"


def test_a_held_label_ends_at_a_loop_that_starts_with_a_segment(rig):
    rig.sensor.encoding.mark(rig.sensor.tick * PERIOD, (rig.sensor.tick + 40) * PERIOD)
    rig.session.hold("odd", 120)
    rig.move("odd", 100)
    rig.sensor.jump(-100)
    rig.move("odd", 100)
    assert not rig.session.held_label and rig.answers[0].seconds == pytest.approx(1)


def test_a_held_label_waits_for_data_spans_segments_and_ends_at_its_limit(rig):
    rig.move("slow")
    rig.settle(2)
    rig.session.hold("odd", 3)
    rig.settle(2)
    rig.sensor.jump(HOUR)
    for start in (50, 90):
        start += rig.sensor.tick
        rig.sensor.encoding.mark(start * PERIOD, (start + 40) * PERIOD)
    rig.move("odd", 1000)
    (answer,) = rig.answers
    assert answer.seconds == pytest.approx(3) and "hold_s" in answer.message
    assert rig.do("undo").success and rig.model.classes == CLASSES  # it was one lesson
    assert (rig.answers[-1].verdict, rig.answers[-1].interval) == (Verdict.UNDONE, answer.interval)


def test_a_held_label_that_gets_no_data_ends_too(rig):
    rig.session.hold("odd", 120)
    rig.settle(121)
    assert not rig.session.held_label and "no spikes came" in rig.answers[0].message


@pytest.mark.parametrize(
    ("label", "start", "end", "reason"),
    [
        ("odd", 5, 50, "another clock"),
        ("odd", 100 * HOUR, 100 * HOUR + 50, "another clock"),
        ("odd", 10_100, 10_100, "start before the end"),
        ("SLOW", 10_100, 10_150, "differs from the class 'slow'"),
        ("Unknown", 10_100, 10_150, "cannot be named"),
        ("", 10_100, 10_150, "cannot be the name"),
    ],
)
def test_a_refusal_gives_the_reason(rig, label, start, end, reason):
    before = rig.saved_form
    rig.move("odd")
    rig.session.teach(label, start * PERIOD, end * PERIOD)
    for _ in range(8):
        rig.settle(0.5)
        rig.move("odd", 20)
    assert reason in rig.answers[0].message and rig.saved_form == before


def test_a_lesson_whose_spikes_never_come_is_refused(rig):
    rig.session.teach("odd", PERIOD, 9 * PERIOD)
    rig.settle(16)
    assert "no spikes have arrived" in rig.answers[0].message


def test_with_no_word_from_the_encoder_a_model_learns_and_a_cold_start_says_why_not(folder):
    assert Rig(folder, folder / "yard.spike", live=False).teach("odd").verdict == Verdict.LEARNED
    cold = Rig(folder, sensor=Sensor(load_model(folder / "yard.spike").frontend), live=False)
    cold.move("odd")
    cold.session.teach("odd", None, None, 1)
    cold.settle(4)
    assert "has not described itself" in cold.answers[0].message
    cold.remote.announced(cold.sensor.custody.encoder)
    assert cold.teach("odd").verdict == Verdict.LEARNED


def test_lessons_are_learned_in_the_order_of_asking_but_the_far_future_holds_up_none(rig):
    rig.move("odd")
    now = rig.sensor.tick
    for label, end in (("late", now + 50), ("early", now), ("far", now + 9000), ("last", now)):
        rig.session.teach(label, (end - 40) * PERIOD, end * PERIOD)
    for _ in range(8):
        rig.move("odd", 50)
        rig.settle(0.5)
    rig.move("odd", 9000)
    assert [answer.interval.label for answer in rig.answers] == ["late", "early", "last", "far"]


def test_a_flood_of_lessons_is_all_learned_and_waits_in_little_memory(folder, stream_model):
    rig = Rig(folder, stream_model)
    rig.move("odd", 1000)
    tracemalloc.start()
    for _ in range(540):
        rig.session.teach("odd", None, None, 0.1)
    waiting = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(rig.jobs) == 540 and waiting < 2e6
    small = Rig(folder, folder / "yard.spike")
    small.move("odd", 1000)
    for n in range(540):
        small.session.teach(("odd", "odder")[n % 2], None, None, 0.1)
    small.restart()
    assert sum(answer.saved for answer in small.answers) == small.model.lessons == 540


def test_long_lessons_at_a_high_rate_are_all_learned_however_long_they_wait(folder):
    frontend = Pipeline.untrained(motion("still", 500), 100, neurons=64).model.frontend
    rig = Rig(folder, sensor=Sensor(frontend), history_s=200)
    for label in CLASSES * 2:
        rig.deliver(rig.sensor.messages(motion(label, 19_000), 1000))
        rig.session.teach(label, None, None, 190)
    rig.settle()
    assert [answer.seconds for answer in rig.answers] == [190] * 6
    assert [rig.move(label, 1200).best for label in CLASSES] == list(CLASSES)


def test_the_answer_tells_what_a_lesson_did_to_the_other_classes(rig):
    harmless = rig.teach("odd")
    assert harmless.effects.keys() == set(CLASSES)
    assert all(after > max(before - 0.05, 0.7) for before, after in harmless.effects.values())
    wrong = rig.teach("slow", like="fast", ticks=1500)
    assert wrong.effects["fast"].after < wrong.effects["fast"].before - 0.2
    assert "'fast'" in wrong.message and "slow" not in wrong.effects


def test_a_fault_of_our_own_is_answered_too(rig, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Model, "taught", lambda *_: 1 / 0)
        assert "ZeroDivisionError" in rig.teach("odd").message
    assert rig.teach("odd").saved


@pytest.mark.parametrize("lost", [(0, 1), (1, 3), (2, 3)])
def test_a_segment_that_lost_messages_is_neither_ok_nor_taught(folder, segment_model, lost):
    rig, verdicts = Rig(folder, segment_model), []
    for gap in ((0, 0), lost):
        span = rig.sensor.tick * PERIOD, (rig.sensor.tick + 40) * PERIOD
        rig.sensor.encoding.mark(*span)
        messages = rig.sensor.messages(motion("fast", 40), 10)
        rig.deliver(messages[: gap[0]] + messages[gap[1] :])
        rig.session.teach("fast", *span)
        rig.settle()
        verdicts.append((rig.labels[-1].status, rig.answers[-1].verdict))
    assert verdicts == [(Status.OK, Verdict.LEARNED), (Status.STALE, Verdict.REFUSED)]


def test_a_segment_whose_start_was_foreign_is_not_ok(folder, segment_model):
    shutil.copy(segment_model, folder / "segments.spike")
    rig = Rig(folder, folder / "yard.spike", Sensor(load_model(segment_model).frontend), live=False)
    rig.sensor.encoding.mark(rig.sensor.tick * PERIOD, (rig.sensor.tick + 40) * PERIOD)
    first, second = rig.sensor.messages(motion("fast", 40))
    rig.deliver([first])
    rig.do("load", "segments")
    rig.deliver([second])
    assert (rig.labels[-1].best, rig.labels[-1].status) == ("fast", Status.STALE)


def test_a_lesson_gives_the_same_model_however_late_it_comes(folder):
    frontend, forms = Pipeline.untrained(motion("still", 500), 100, neurons=16).model.frontend, []
    for name, later in (("/soon", 10), ("/late", 5890)):
        rig = Rig(folder, sensor=Sensor(frontend), name=name)
        rig.move("slow", 2000)
        span = (rig.sensor.tick - 100) * PERIOD, rig.sensor.tick * PERIOD
        rig.move("fast", later)
        rig.session.teach("slow", *span)
        rig.settle()
        forms.append(rig.saved_form)
    assert rig.model.classes == ("slow",) and forms[0] == forms[1]
