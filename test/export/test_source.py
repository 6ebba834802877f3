"""The exported folder, as a firmware engineer uses it."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from benchmarks import firmware_tools as tools
from spike_core.base.errors import printable
from spike_core.export.exported import export
from support import motion

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror", "-fsyntax-only"]

TWO_MODELS = """
#include <cstdio>
#include "first/gait_model.h"
#include "second/touch_model.h"

int main() {
    static gait_model_encoder gait; static touch_model_encoder touch;
    static gait_model_classifier gaits; static touch_model_classifier touches;
    int32_t wild[] = {INT32_MIN, INT32_MAX, 0, -1, 1, INT32_MIN};
    uint8_t spikes[GAIT_MODEL_LINES + TOUCH_MODEL_LINES];
    gait_model_encode(&gait, wild, spikes);
    std::puts(gait_model_class_names[gait_model_classify(&gaits, spikes)->best]);
    touch_model_encode(&touch, wild, spikes);
    std::puts(touch_model_class_names[touch_model_classify(&touches, spikes)->best]);
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.13)
project(robot C CXX)
add_executable(app main.cpp)
add_subdirectory(first)
add_subdirectory(second)
target_link_libraries(app PRIVATE gait_model touch_model)
"""


@pytest.mark.parametrize("compiler", [["cc", "-std=c99"], ["c++", "-std=c++11", "-x", "c++"]])
def test_it_compiles_without_a_warning(built, kind, compiler):
    if not shutil.which(compiler[0]):
        pytest.skip(f"there is no {compiler[0]}")
    tools.run([*compiler, *STRICT, built(kind)[1] / "spike_model.c"])


def test_it_needs_no_library_and_no_floats_and_owns_no_state(built, tmp_path):
    source, output = built("resonator")[1] / "spike_model.c", tmp_path / "model.o"
    flags = ["-O1", "-ffreestanding", "-fno-stack-protector", "-fno-pic", "-mgeneral-regs-only"]
    tools.run(["cc", *flags, "-c", source, "-o", output])
    symbols = [line.split()[-2:] for line in tools.run(["nm", output]).decode().splitlines()]
    assert {kind.lower() for kind, _ in symbols} == {"t", "r"}  # code and constants
    assert all(name.startswith("spike_model_") for kind, name in symbols if kind.isupper())


@pytest.mark.skipif(not shutil.which("c++"), reason="there is no c++")
def test_two_models_share_a_cmake_project_in_cpp(model_of, tmp_path):
    for folder, name, kind in (("first", "gait", "resonator"), ("second", "touch", "reservoir")):
        tools.write_sources(export(model_of(kind)), tmp_path / folder, name)
    (tmp_path / "main.cpp").write_text(TWO_MODELS)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    tools.run(["cmake", "-S", tmp_path, "-B", tmp_path / "build"])
    tools.run(["cmake", "--build", tmp_path / "build"])
    labels = tools.run([tmp_path / "build" / "app"]).decode().split()
    assert len(labels) == 2 and set(labels) <= {"buzz", "fast", "slow"}


def test_names_stay_text(model_of, tmp_path):
    names = ('"}; int x; /* \\ ??/ %n', "$sizes ${x} spike_model\n#error", "\x1b[2J grüß 草 */")
    model = model_of("slowed")
    frontend = replace(model.frontend, channels=(*names, "a", "b\\", "c"))
    folder = tools.build(export(replace(model, classes=names, frontend=frontend)), tmp_path)
    for name, like in zip(names, model.classes, strict=True):
        lines = tools.on_host(folder, motion(like, 200)).decode().split("\n")
        assert len(lines) == 201 and lines[-2] == printable(name)


@pytest.mark.parametrize("line", ["ax,ay,az,wx,wy,wz", "1,2,3", "1,2,3,4,5,6,7", "1,2,3,4,5,nan"])
def test_the_host_program_names_a_bad_line(built, line):
    given = f"1, 2,3,4,5,-inf\r\n{line}\n"
    host = built("resonator")[1] / "host"
    done = subprocess.run([host], input=given, capture_output=True, text=True, timeout=30)
    assert done.returncode == 1 and len(done.stdout.splitlines()) == 1
    assert (
        "line 2 must be these numbers, with commas between: linear_acceleration.x, " in done.stderr
    )


def test_an_empty_line_starts_the_next_segment(built):
    host = [built("reservoir")[1] / "host", "--scores"]
    parts = [tools.as_lines(motion(label, 45)) for label in ("slow", "buzz")]
    apart = b"".join(tools.run(host, part) for part in parts)
    assert tools.run(host, b"\n".join(parts)) == apart != tools.run(host, b"".join(parts))
