"""The launch file under the real `ros2 launch`, alone and inside a parent."""

import os
import re
import shutil
import signal
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import yaml
from ament_index_python.packages import get_package_share_path
from sensor_msgs.msg import Imu

from benchmarks.harness import DEEP, wait_for
from spike_msgs.msg import Label
from support import CLASSES, ROOT, motion

pytest.importorskip("launch_ros", reason="launch_ros is not installed")
pytest.importorskip("ros2launch", reason="ros2 launch is not installed")

FILE = get_package_share_path("spike_encoder_ros") / "launch" / "pipeline.launch.py"
OURS = ("spike_encoder_ros", "pipeline.launch.py")

# It stands for the rest of the robot, and only a shutdown ends it.
NEIGHBOUR = '<executable cmd="sleep 100" name="neighbour"/>'

PARENTS = {
    "py": f"""
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription, LogInfo
from launch.substitutions import LaunchConfiguration as Value
from launch_ros.actions import PushRosNamespace

def generate_launch_description():
    ours = IncludeLaunchDescription("{FILE}", launch_arguments=[("model", "1"), ("frozen", "True")])
    after = LogInfo(msg=["after: ", Value("model"), " ", Value("frozen", default="unset")])
    return LaunchDescription([GroupAction([PushRosNamespace("r1"), ours, after])])
""",
    "xml": f"""
<launch>
  <push-ros-namespace namespace="r1"/>
  <include file="{FILE}"><arg name="model" value="1"/><arg name="frozen" value="true"/></include>
  <log message="after: $(var model) $(var frozen unset)"/>
</launch>
""",
    "yaml": f"""
launch:
- push-ros-namespace: {{namespace: r1}}
- include:
    file: {FILE}
    arg: [{{name: model, value: "1"}}, {{name: frozen, value: "true"}}]
- log: {{message: "after: $(var model) $(var frozen unset)"}}
""",
}


def include(**arguments):
    tags = "".join(f'<arg name="{name}" value="{value}"/>' for name, value in arguments.items())
    return f'<include file="{FILE}">{tags}</include>'


def parent(robot, *tags):
    (path := robot.folder / "parent.launch.xml").write_text(f"<launch>{''.join(tags)}</launch>")
    return path


def pushed(robot):
    return f'<push-ros-namespace namespace="{robot.namespace}"/>'


@contextmanager
def launched(robot, *target, **arguments):
    pairs = [f"{name}:={value}" for name, value in arguments.items()]
    launch = robot.run(["ros2", "launch", *map(str, target), *pairs], start_new_session=True)
    try:
        yield launch
    finally:
        with suppress(ProcessLookupError):
            os.killpg(launch.pid, signal.SIGINT)  # as Ctrl-C does
        launch.wait(30)


def commands(robot, *target, **arguments):
    """What launch would run, by node name, and its output. `echo` before each node shows it."""
    with launched(robot, *target, **arguments, **{"launch-prefix": "echo"}) as launch:
        assert launch.wait(60) == 0
    found = {}
    for line in re.findall(r"_node --ros-args.*", launch.output):
        name, namespace = (re.search(rf"__{key}:=(\S+)", line)[1] for key in ("node", "ns"))
        found[f"{namespace.rstrip('/')}/{name}"] = line
    return found, launch.output


def values(command):
    """The parameters that the arguments set."""
    files = re.findall(r"--params-file (\S*launch_params\S*)", command)
    nodes = [node for file in files for node in yaml.full_load(Path(file).read_text()).values()]
    return {name: value for node in nodes for name, value in node["ros__parameters"].items()}


def pids(launch, name):
    return [
        int(pid) for pid in re.findall(rf"{name}-\d+\]: process started.*\[(\d+)", launch.output)
    ]


def test_the_launch_file_runs_the_pipeline_and_its_arguments_beat_the_file(
    robot, segment_model, dataset
):
    (parameters := robot.folder / "p.yaml").write_text(
        "/**/replay: {ros__parameters: {rate: 10, dataset: /absent}}\n"
        "/**/classifier: {ros__parameters: {model: /absent, wait_for: [probe]}}\n"
    )
    ours = include(model=segment_model, dataset=dataset, params_file=parameters)
    with launched(robot, parent(robot, pushed(robot), ours)) as launch:
        wait_for(lambda: sum(label.segment for label in robot.labels) == 15, 90)
    assert launch.returncode == 0 and launch.output.count("finished cleanly") == 3
    assert [label.name for label in robot.labels if label.segment] == list(CLASSES) * 5
    assert "rate=10.0" in launch.output and "learn=False" in launch.output


@pytest.mark.parametrize("kind", PARENTS)
def test_an_include_gets_its_own_arguments_and_leaves_the_parents_alone(robot, kind):
    (path := robot.folder / f"parent.launch.{kind}").write_text(PARENTS[kind])
    theirs = {"model": "burger", "namespace": "tb3", "params_file": "nav2.yaml", "bag": "theirs"}
    nodes, output = commands(robot, path, **theirs)
    assert set(nodes) == {"/r1/encoder", "/r1/classifier"}
    assert [values(command) for command in nodes.values()] == [{"model": "1", "frozen": True}] * 2
    assert "after: burger unset" in output


def test_one_include_passes_nothing_to_the_next_or_to_a_later_declaration(robot):
    later = '<arg name="topics" default="theirs"/><log message="after: $(var topics)"/>'
    both = include(namespace="a", model="a.spike"), include(namespace="b"), include()
    nodes, output = commands(robot, parent(robot, *both, later))
    models = {name: values(command).get("model") for name, command in nodes.items()}
    assert len(models) == 6 and "after: theirs" in output
    assert [models[f"{space}/encoder"] for space in ("/a", "/b", "")] == ["a.spike", None, None]


def test_a_bare_include_that_comes_late_is_not_taken_for_the_demo(robot):
    nodes, _ = commands(robot, parent(robot, f'<timer period="0.1">{include()}</timer>'))
    assert set(nodes) == {"/encoder", "/classifier"}


def test_the_command_line_reaches_every_node(robot):
    given = {
        "model": "a.spike",
        "more_models": "x/bumps.spike",
        "bag": "b",
        "topics": "1,/j:effort",
    }
    nodes, _ = commands(robot, *OURS, namespace="r1", use_sim_time="true", **given)
    assert set(nodes) == {"/r1/encoder", "/r1/classifier", "/r1/bumps/classifier", "/r1/replay"}
    assert list(values(nodes["/r1/encoder"])["topics"]) == ["1", "/j:effort"]
    assert values(nodes["/r1/bumps/classifier"]) == {"model": "x/bumps.spike", "use_sim_time": True}
    assert values(nodes["/r1/replay"])["publish_clock"]
    for name in ("/r1/classifier", "/r1/bumps/classifier"):
        defaults = {"resume:=false", "learn_from_bags:=true", "learn:=false"}
        assert defaults <= set(nodes[name].split())


def test_a_parents_sim_time_is_followed_but_its_clock_is_not_published(robot):
    ours = include(bag="b"), include(namespace="wall", use_sim_time="false")
    nodes, _ = commands(robot, parent(robot, *ours), use_sim_time="True")
    assert "use_sim_time:=true" in nodes["/encoder"]
    assert "publish_clock" not in values(nodes["/replay"])
    assert values(nodes["/wall/encoder"]) == {"use_sim_time": False}


def test_the_include_in_the_docs_starts_what_it_says(robot):
    (text,) = re.findall(r"```xml\n(.*?)```", (ROOT / "docs" / "nodes.md").read_text(), re.DOTALL)
    (path := robot.folder / "docs.launch.xml").write_text(text)
    with launched(robot, path, **{"launch-prefix": "echo"}) as launch:
        wait_for(lambda: launch.output.count("__ns:=/rover") >= 2)


def test_nothing_that_fails_ends_the_parent(robot):
    bad = [
        include(model="/absent.spike"),
        include(params_file="/absent.yaml"),
        include(namespace="not-a-name"),
        include(namespace="x" * 300),  # which only ROS itself refuses
        include(dataset="a", bag="b"),
    ]
    with launched(robot, parent(robot, NEIGHBOUR, pushed(robot), *bad)) as launch:
        wait_for(lambda: launch.output.count("process has died") >= 2, 90)
        time.sleep(1)
        assert launch.poll() is None and "sending signal" not in launch.output
        assert launch.output.count("was not started") == 5


def test_alone_a_bad_argument_gives_a_failing_status(robot):
    with launched(robot, *OURS, params_file="/absent.yaml") as launch:
        assert launch.wait(60) == 1 and "no file /absent.yaml" in launch.output


def test_further_models_label_the_same_spikes_and_a_killed_one_comes_back(robot, stream_model):
    bumps = robot.listen(Label, "bumps/label")
    shutil.copy(stream_model, other := robot.folder / "bumps.spike")
    ours = include(model=stream_model, more_models=other, topics="imu", respawn="true")
    robot.imu = robot.node.create_publisher(Imu, "imu", DEEP)

    def both_answer():
        robot.labels.clear()
        bumps.clear()
        robot.send(motion(CLASSES[1], 200), pause_s=0.002)
        return all(CLASSES[1] in [x.name for x in list(heard)] for heard in (robot.labels, bumps))

    with launched(robot, parent(robot, pushed(robot), ours)) as launch:
        wait_for(both_answer, 60)
        os.kill(max(pids(launch, "classifier_node")), signal.SIGKILL)
        wait_for(lambda: len(pids(launch, "classifier_node")) == 3)
        wait_for(both_answer, 60)


def test_a_node_that_cannot_start_is_not_respawned_in_a_hot_loop(robot):
    with launched(
        robot, *OURS, model="/absent", respawn="true", namespace=robot.namespace
    ) as launch:
        wait_for(lambda: re.search(r"encoder_node-\d+\]: process has died", launch.output), 60)
        died = time.monotonic()
        wait_for(lambda: len(pids(launch, "encoder_node")) == 2)
        assert time.monotonic() - died > 4
        wait_for(lambda: launch.output.count("process has died") == 4)  # both nodes, twice


def test_alone_and_bare_it_runs_the_demo_and_ends(robot, dataset):
    shutil.copytree(dataset, robot.folder / "spike" / "BasicMotions")  # so that nothing is fetched
    robot.environment["XDG_CACHE_HOME"] = str(robot.folder)
    with launched(robot, *OURS, namespace=robot.namespace) as launch:
        assert launch.wait(100) == 0
    assert "(15 of 15 segments)" in launch.output
