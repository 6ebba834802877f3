import subprocess
import sys

import pytest

from spike_core import SpikeError
from spike_encoder_ros.launching.arguments import DESCRIPTIONS, Arguments
from support import ROOT


@pytest.mark.parametrize(
    ("passed", "cause"),
    [
        ({"dataset": "a", "bag": "b"}, "not both"),
        ({"params_file": "/absent.yaml"}, "no file /absent.yaml"),
        ({"params_file": "x" * 5000}, "no file"),
        ({"namespace": "my-robot"}, "namespace: 'my-robot'"),
        ({"respawn": "ture"}, "respawn: 'ture' is neither"),
        ({"port": "/dev/ttyACM0"}, "port needs model"),
        ({"port": "/dev/ttyACM0", "model": "a", "topics": "imu"}, "the chip reads the sensor"),
        ({"more_models": "b.spike"}, "needs model"),
        ({"model": "a", "more_models": "x/b.spike,y/b.spike"}, "share the namespace b"),
        ({"model": "a", "more_models": "2.spike"}, "start with a letter"),
    ],
)
def test_a_bad_argument_is_named(passed, cause):
    with pytest.raises(SpikeError, match=cause):
        Arguments.read(passed, {})


@pytest.mark.parametrize(
    ("pushed", "own", "whole"),
    [(None, "", ""), ("/", "a", "/a"), ("/r1", "", "/r1"), ("/r1", "/a/b/", "/r1/a/b")],
)
def test_the_namespace_lies_inside_the_pushed_one(pushed, own, whole):
    assert Arguments.read({"namespace": own}, {"ros_namespace": pushed}).namespace == whole


def test_further_models_are_named_after_their_files():
    given = Arguments.read({"model": "a", "more_models": "x/bumps.spike, wet-grass.spike,"}, {})
    assert given.more_models == {"bumps": "x/bumps.spike", "wet_grass": "wet-grass.spike"}


def test_every_argument_is_in_the_docs():
    section = (ROOT / "docs" / "nodes.md").read_text().partition("## Launch arguments")[2]
    first_cells = "".join(line.split("|")[1] for line in section.split("\n\n")[2].splitlines())
    assert set(first_cells.split("`")[1::2]) == set(DESCRIPTIONS)


def test_the_launch_file_needs_nothing_from_the_venv():
    """`ros2` runs on the system's Python, and a failed import would end a parent's launch."""
    ours = "spike_encoder_ros.launching.arguments, spike_core.base.files"
    subprocess.run([sys.executable, "-S", "-c", f"import {ours}"], check=True)  # no site-packages
