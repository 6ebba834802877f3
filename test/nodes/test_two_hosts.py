"""The encoder and the classifier in network namespaces that are joined only to each other."""

import os
import re
import shutil
import subprocess

import pytest

from benchmarks.harness import wait_for
from spike_core.recordings.bag_writer import write_bag
from support import CLASSES, stream

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not (shutil.which("ip") and shutil.which("nft")),
    reason="network namespaces need root, iproute2 and nftables",
)


@pytest.fixture
def hosts():
    names = [f"spike{os.getpid()}{side}" for side in "ab"]
    if subprocess.run(["ip", "netns", "add", names[0]], check=False).returncode:
        pytest.skip("this machine does not allow network namespaces")
    commands = [
        f"netns add {names[1]}",
        f"-n {names[0]} link add wire type veth peer name wire netns {names[1]}",
    ]
    for number, name in enumerate(names, 1):
        steps = f"addr add 10.77.0.{number}/24 dev wire", "link set wire up", "link set lo up"
        commands += [f"-n {name} {step}" for step in (*steps, "route add 224.0.0.0/4 dev wire")]
    try:
        for command in commands:
            subprocess.run(["ip", *command.split()], check=True)
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "del", name], check=False)


def lose(hosts, percent):
    rule = (
        f'iifname "wire" numgen random mod 100 < {percent} counter drop'
        if percent < 100
        else 'iifname "wire" drop'
    )
    chain = f"chain c {{\ntype filter hook input priority 0\n{rule}\n}}"
    rules = f"flush ruleset\ntable ip t {{\n{chain}\n}}\n"
    for name in hosts:
        subprocess.run(
            ["ip", "netns", "exec", name, "nft", "-f", "-"], input=rules, text=True, check=True
        )


def test_labels_come_through_loss_and_after_a_cut(hosts, robot, stream_model):
    def start(host, name, **parameters):
        # UDP only, or the hosts would talk through the memory that they share.
        settings = (
            "ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET",
            "ROS_LOCALHOST_ONLY=0",
            "FASTDDS_BUILTIN_TRANSPORTS=UDPv4",
        )
        default_timing = "-u", "FASTDDS_DEFAULT_PROFILES_FILE"
        command = robot.command(name, **parameters)
        return robot.run(["ip", "netns", "exec", host, "env", *default_timing, *settings, *command])

    def shown(since):
        return re.findall(r"^[\d.]+  (\w+(?: \(stale\))?)", view.output[since:], re.MULTILINE)

    write_bag([stream(CLASSES, 300, seed=3)], bag := robot.folder / "bag")
    lose(hosts, 5)
    start(hosts[0], "replay", dataset=bag, rate=3, loop=True)
    start(hosts[0], "encoder", model=stream_model)
    start(hosts[1], "classifier", model=stream_model, learn=False)
    view = start(hosts[1], "view")
    wait_for(lambda: set(CLASSES) <= set(shown(0)), 60)
    counted = subprocess.check_output(
        ["ip", "netns", "exec", hosts[1], "nft", "list", "ruleset"], text=True
    )
    assert int(re.search(r"packets (\d+)", counted)[1]) > 0

    cut = len(view.output)
    lose(hosts, 100)
    wait_for(lambda: shown(cut)[-1:] == ["unknown (stale)"])
    healed = len(view.output)
    lose(hosts, 5)
    wait_for(lambda: set(CLASSES) <= set(shown(healed)), 60)
