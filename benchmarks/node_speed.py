"""The encoder and the classifier beside two stock rclpy nodes that only pass a message on."""

import sys
import tempfile
import time
from contextlib import contextmanager

import numpy as np
import psutil
from sensor_msgs.msg import Imu

from benchmarks.harness import Robot, wait_for
from benchmarks.imu_source import Driver, imu_stream
from benchmarks.runner import ROOT
from spike_core import save_model, train
from spike_msgs.msg import Label

_STEP = 1.15  # between the rates that are tried


@contextmanager
def running(options, system, tick_rate=1000):
    """Gives the robot, its driver and the seconds to the first reply."""
    recording = imu_stream(options, tick_rate)
    with tempfile.TemporaryDirectory() as folder, Robot(folder) as robot:
        save_model(
            train([recording], {"window_s": 200 / tick_rate}), model := robot.folder / "m.spike"
        )
        reply = (Label, "label") if system == "ours" else (Imu, "second")
        driver = Driver(robot, recording, tick_rate, *reply)
        time.sleep(1)  # past the driver's first announcements, as a robot's sensor would be
        started = time.perf_counter()
        if system == "ours":
            robot.start("encoder", 900, model=model, topics="[imu]")
            robot.start("classifier", 900, model=model)
        else:
            for topics in (("imu", "first"), ("first", "second")):
                names = (f"{robot.namespace}/{topic}" for topic in topics)
                robot.run([sys.executable, ROOT / "benchmarks/peers/relay.py", *names], 900)
        wait_for(lambda: driver.send(100, 0.01, 0.02), 90)
        yield robot, driver, time.perf_counter() - started


def cpu_seconds(robot):
    return sum(sum(psutil.Process(process.pid).cpu_times()[:2]) for process in robot.processes)


def megabytes(robot):
    return [psutil.Process(process.pid).memory_info().rss / 1e6 for process in robot.processes]


def at_1_khz(options, system):
    seconds = 3 if options.quick else 20
    with running(options, system) as (robot, driver, _):
        driver.send(1000, 2)
        before, latencies = cpu_seconds(robot), driver.send(1000, seconds)
        busy = cpu_seconds(robot)
        time.sleep(seconds / 2)
        idle = (cpu_seconds(robot) - busy) / (seconds / 2)
        median, p99 = np.quantile(latencies, [0.5, 0.99])
    cpu = (busy - before) / len(latencies)
    return {"cpu": cpu, "median": median, "p99": p99, "idle": idle}


def start_up(options, system):
    """The median of five. Most of it is DDS discovery."""
    seconds = []
    for _ in range(5):
        with running(options, system) as (_, _, start_s):
            seconds.append(start_s)
    return np.median(seconds)


def highest_rate(options, system):
    """Climb in short trials, then come down until a whole minute passes with every reply."""
    with running(options, system) as (_, driver, _):

        def holds(rate, seconds):
            wait_for(lambda: (late := driver.send(100, 0.1)) and max(late) < 0.01, 60)
            return len(driver.send(rate, seconds)) == round(rate * seconds)

        rate = 3000
        while holds(rate * _STEP, 2):
            rate *= _STEP
        while not holds(rate, 5 if options.quick else 60):
            rate /= _STEP
        return rate


def hour_of_learning(options):
    """Megabytes of each node after each ten minutes of 100 Hz data, all of it being taught."""
    with running(options, "ours", 100) as (robot, driver, _):
        sizes = []
        for minute in range(10 if options.quick else 60):
            robot.set("classifier", "teach_label", f"class {minute % 4}")
            driver.send(4000, 1.5)
            if minute % 10 == 9:
                sizes.append(megabytes(robot))
        return sizes
