import itertools
import json
import shutil
import zipfile

import pytest

from rig import Rig, Sensor
from spike_core import SpikeError, Status, load_model, save_model
from spike_core.session import state_files
from spike_core.session.folder import digest_of
from spike_core.session.outputs import Verdict
from spike_core.session.states import State, worth_keeping
from support import CLASSES, ROOT

FORMAT_1 = ROOT / "test" / "formats" / "format1"


def files(rig, pattern="*"):
    return sorted(rig.history.store.folder.glob(pattern), key=lambda p: int(p.name.split(".")[0]))


@pytest.mark.parametrize("killed", [False, True])
def test_lessons_after_saving_over_the_starting_file_survive_a_restart(rig, killed):
    rig.teach("still")
    assert rig.do("save", "yard", True).success
    rig.teach("odd")
    rig.restart(killed)
    assert rig.move("odd").name == "odd" and rig.history.state.lessons == {"odd": 1}
    assert "odd" not in load_model(rig.file).classes
    assert rig.do("undo").success and rig.do("undo").success
    rig.restart(killed)
    assert rig.model.classes == CLASSES and rig.history.state.file.endswith("as it was then")


def test_a_loaded_model_gets_its_encoder_again_after_a_restart(rig):
    assert rig.do("load", "other").success and rig.move("fast").name == "fast"
    rig.restart()
    assert rig.move("fast").name == "fast" and rig.history.state.file.endswith("other.spike")
    assert rig.do("undo").message == "undid loading 'other'" and rig.move("slow").name == "slow"


def test_undo_goes_ten_steps_back_after_a_kill_and_can_itself_be_taken_back(rig):
    forms = []
    for label in itertools.islice(itertools.cycle(["odd", "slow", "still"]), 14):
        forms.append(rig.saved_form)
        rig.teach(label, ticks=50)
        rig.settle(6)
    last, number = rig.saved_form, rig.history.state.number
    rig.restart(killed=True)
    assert rig.do("undo").success and rig.do("restore", number).success and rig.saved_form == last
    rig.do("undo")
    for form in reversed(forms[-10:-1]):
        assert rig.do("undo").success and rig.saved_form == form


def test_the_history_is_bounded_and_keeps_the_state_before_a_burst(rig, monkeypatch):
    now = [0.0]  # as on a robot with no clock
    monkeypatch.setattr("spike_core.session.history.time.time", lambda: now[0])
    rig.teach("odd")
    rig.settle(1), rig.settle(11)
    good, number, counts = rig.saved_form, rig.history.state.number, []
    now[0] = 3600.0
    for lesson in range(120):
        now[0] += 1
        rig.teach("slow", like="odd", ticks=20)
        rig.settle(6)
        counts.append(len(files(rig)) * (lesson >= 40))
    assert max(counts) < 50
    listed = rig.do("history").states
    assert "120 of 'slow', 1 of 'odd'" in listed[-1][1] and len(listed) < 25
    assert all(rig.history.store.read(state.number) for state, _ in listed)
    assert rig.do("restore", number).success and rig.saved_form == good


@pytest.mark.parametrize("first", [{"resume": False}, {}])
def test_starting_afresh_or_from_a_retrained_file_loses_nothing(rig, folder, first):
    rig.teach("odd")
    taught = rig.history.state.number
    if not first:
        shutil.copy(folder / "other.spike", folder / "yard.spike")
    for _ in range(25):
        rig.restart(**first)
        assert rig.model.classes == CLASSES
        rig.teach("slow", ticks=20)
        if taught in rig.history.states():
            kept = rig.history.store.read(taught)
    assert "odd" in kept.classes and len(files(rig)) < 50
    assert len(list((folder / "autosave").glob("*/*"))) == 1


def test_a_run_that_is_taught_nothing_writes_nothing(rig):
    rig.move("slow")
    rig.settle(100)
    rig.stop()
    assert not files(rig)


def test_a_truncated_model_is_rebuilt_from_its_lessons_loudly(rig):
    rig.teach("odd")
    before = rig.saved_form
    rig.stop()
    newest = files(rig, "*.spike")[-1]
    newest.write_bytes(newest.read_bytes()[:1000])
    rig.start()
    assert rig.saved_form == before and str(newest) in rig.damage[0]
    rig.teach("still")
    rig.restart(killed=True)
    assert not rig.damage and rig.model.classes == (*CLASSES, "odd", "still")


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_state_falls_back_to_the_one_before(rig, damage):
    rig.teach("odd")
    before = rig.saved_form
    number = rig.teach("still").state
    rig.stop()
    for path in files(rig, f"{number}.*"):
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data[:100] if damage == "cut" else data)
    rig.start()
    assert rig.saved_form == before and len(rig.damage) == len(files(rig, "*.damaged")) == 2
    rig.teach("fast")
    after = rig.saved_form
    rig.restart(killed=True)
    assert rig.saved_form == after and not rig.damage


def test_a_history_from_a_newer_release_is_left_alone(rig):
    rig.teach("odd")
    rig.stop()
    with zipfile.ZipFile(newer := files(rig)[-1].with_name("9.spike"), "w") as archive:
        archive.writestr("state.json", json.dumps({"version": 99}))
    with pytest.raises(SpikeError, match="newer release"):
        rig.start()
    assert newer.exists()


def test_a_second_classifier_of_the_same_name_is_refused(rig, folder):
    with pytest.raises(SpikeError, match="another classifier is using"):
        Rig(folder, rig.file)
    assert Rig(folder, rig.file, name="/bumps").teach("odd").saved


def test_an_unwritable_folder_is_told_and_written_once_it_can_be(folder):
    (folder / "autosave").touch()
    rig = Rig(folder, folder / "yard.spike")
    assert "cannot write" in rig.session.in_force.error
    answer = rig.teach("odd")
    assert answer.verdict == Verdict.LEARNED and not answer.saved and "NOT SAVED" in answer.message
    rig.teach("still")
    assert rig.do("undo").success
    (folder / "autosave").unlink()
    rig.settle(6)
    assert not rig.session.in_force.error
    rig.restart(killed=True)
    assert rig.model.classes == (*CLASSES, "odd")


def test_an_unexpected_fault_in_a_save_does_not_end_saving(rig, monkeypatch):
    rig.teach("slow")
    with monkeypatch.context() as patch:
        patch.setattr(state_files, "atomic_write", lambda _: 1 / 0)
        assert "ZeroDivisionError" in rig.teach("odd").message
    assert rig.teach("still").saved
    rig.restart(killed=True)
    assert rig.model.classes == (*CLASSES, "odd", "still")


def test_frozen_runs_the_file_and_nothing_changes_it(rig, folder):
    start = rig.saved_form
    rig.teach("slow", like="fast")
    rig.restart(frozen=True)
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    commands = [("forget", "slow"), ("load", "other"), ("undo",), ("move",), ("restore", 1)]
    for command in (*commands, ("rename", "slow", "x"), ("save", "yard", True)):
        reply = rig.do(*command)
        assert not reply.success and "frozen" in reply.message
    assert "frozen" in rig.teach("odd").message
    rig.session.hold("odd", 120)
    rig.session.tune(0.5)
    rig.move("odd")
    rig.stop()
    assert "frozen" in rig.answers[-1].message and rig.saved_form == start
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


@pytest.mark.parametrize("cold", [True, False])
def test_an_autosave_of_format_1_is_resumed_and_left_as_it_is(folder, cold):
    start = "" if cold else shutil.copy(FORMAT_1 / "stream.spike", folder)
    name = "cold" if cold else f"stream-{digest_of((folder / 'stream.spike').read_bytes())[:8]}"
    (own := folder / "autosave" / "classifier").mkdir(parents=True)
    autosave = shutil.copy(FORMAT_1 / "autosave-cold.spike", own / f"{name}.spike")
    other = load_model(start or folder / "other.spike").frontend
    rig = Rig(folder, start, Sensor(other, cold))
    assert rig.move("fast", 600).best == "fast" and rig.history.state.lesson_count
    assert rig.teach("odd").saved
    rig.restart(killed=True)
    assert rig.move("odd", 600).best == "odd"
    assert autosave.read_bytes() == (FORMAT_1 / "autosave-cold.spike").read_bytes()


@pytest.mark.parametrize("name", ["../out", "/etc/x", "a/b", "", ".", "link"])
def test_names_cannot_leave_the_model_folder(rig, folder, name):
    save_model(rig.model, outside := folder.parent / "outside.spike")
    (folder / "link.spike").symlink_to(outside)
    assert not rig.do("load", name).success and not rig.do("save", name, True).success
    assert rig.move("slow").status == Status.OK


def test_a_save_over_the_starting_file_that_fails_halfway_loses_nothing(rig, monkeypatch):
    rig.teach("odd")
    with monkeypatch.context() as patch:
        patch.setattr("spike_core.session.keeper.atomic_write", lambda _: 1 / 0)
        assert not rig.do("save", "yard", True).success
    rig.restart(killed=True)
    assert "odd" in rig.model.classes


def test_a_restart_never_has_many_lessons_to_learn_again(rig):
    rig.move("odd")
    for _ in range(130):
        rig.session.teach("odd", None, None, 0.05)
    rig.jobs.work()
    assert rig.history.state.number - int(files(rig, "*.spike")[-1].stem) < 50


def test_the_last_state_before_a_fresh_start_outlasts_its_neighbours():
    states = {}
    for number in range(1, 200):
        states[number] = State(number, 60.0 * number, "", new_line=number == 38)
        states = {n: states[n] for n in worth_keeping(states, states)}
    assert 37 in states and not {36, 38} <= states.keys() and len(states) == 18
