"""Train, export and build firmware. Then run it on an emulated Cortex-M4, with a recording as its
sensor, and label its UART's spikes through the bridge and the classifier."""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray

from benchmarks import firmware_tools as tools
from benchmarks import runner
from benchmarks.datasets import label_of
from benchmarks.harness import Robot, wait_for
from spike_core import Reading, SpikeError, load_data, load_model
from spike_core.recordings.archives import DEMO, DEMO_CREDIT, fetch
from spike_core.recordings.messages import nanoseconds
from spike_core.sampling.grid import lay_on_grid
from spike_core.sampling.ticks import joined
from spike_msgs.msg import Label

MARGIN_S = 120  # after which a node or the emulator is killed, beyond the recording's length


def spike(*arguments):
    print("$ spike", *arguments, flush=True)
    if subprocess.run([sys.executable, "-m", "spike_core", *map(str, arguments)]).returncode:
        raise SpikeError("the demo has stopped")


def as_streams(dataset, folder):
    """The link carries no marks, so each segment becomes a table in its class's folder."""
    for split in ("train", "test"):
        for number, recording in enumerate(load_data(dataset, split.upper())):
            (series,) = recording.series
            path = folder / split / label_of(recording) / f"{number}.csv"
            path.parent.mkdir(parents=True, exist_ok=True)
            rows = np.column_stack([series.times_ns / 1e9, series.samples])
            np.savetxt(
                path, rows, "%f", ",", header=",".join(["time", *series.channels]), comments=""
            )
    return folder


def pieces_of(data, frontend, seconds):
    """For each class, the first `seconds` of its test data: {label: samples}."""
    reading = Reading(channels=frontend.channels, fallback_rate=frontend.tick_rate)
    found = {}
    for recording in load_data(data, "TEST", reading):
        for run in joined(lay_on_grid(recording, frontend.channels, frontend.tick_rate)):
            for first, stop, label in run.spans(recording.intervals):
                found.setdefault(label, []).append(run.samples[first:stop])
    ticks = max(1, round(seconds * frontend.tick_rate))
    return {label: np.vstack(parts)[:ticks] for label, parts in found.items()}


@contextmanager
def cable():
    """A pseudo-terminal: the chip's end, and the name of the host's."""
    chip_end, host_end = os.openpty()
    try:
        yield chip_end, os.ttyname(host_end)
    finally:
        os.close(chip_end)
        os.close(host_end)


def play(program, counts, model, limit_s):
    """Gives the classifier's labels."""
    with tempfile.TemporaryDirectory() as home, cable() as (uart, port), Robot(home) as robot:
        labels, reports = (
            robot.listen(Label, "label"),
            robot.listen(DiagnosticArray, "/diagnostics"),
        )
        robot.start("bridge", limit_s, model=model, port=port, wait_for=["classifier"])
        robot.start("classifier", limit_s, model=model, frozen=True, wait_for=["probe"])

        def listening():
            if ended := [process for process in robot.processes if process.poll() is not None]:
                raise SpikeError(ended[0].output)
            return any("no bytes" in s.message for report in list(reports) for s in report.status)

        wait_for(listening, 90)
        limit = ["timeout", "--foreground", str(limit_s)]
        view = [*limit, *robot.command("view"), "--log-level", "warn"]
        robot.processes.append(subprocess.Popen(view, env=robot.environment))
        wait_for(lambda: "view" in robot.listeners("label"), 90)
        board = [*limit, *tools.qemu_command(program, counts, "-serial", "stdio")]
        subprocess.run(board, stdin=subprocess.DEVNULL, stdout=uart, check=True)
        return [label for label in list(labels) if label.best]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help=f"a labelled dataset; else {DEMO}")
    parser.add_argument("--seconds", type=float, default=10, help="to play of each class")
    parser.add_argument("--out", type=Path, help="keep the models and the firmware here")
    options = parser.parse_args()
    if tools.MISSING:
        raise SpikeError(f"{tools.MISSING[0]} is missing: {tools.HOW_TO_INSTALL}")
    if not options.data:
        print(DEMO_CREDIT)
    with tempfile.TemporaryDirectory() as scratch:
        data = options.data or as_streams(fetch(DEMO, None), Path(scratch) / DEMO)
        demo(data, options.out or Path(scratch), options.seconds)


def demo(data, out, seconds):
    model, folder, host = out / "model.spike", out / "firmware", out / "host.spike"
    spike("train", data, "--set", "neurons=64", "--no-holdout", "-o", model)
    spike("export", model, "-o", folder)
    spike("train", data, "--encoder-from", folder / "link.spike", "--no-holdout", "-o", host)
    tools.run(["make", "-C", folder, "link.elf"])

    frontend = load_model(host).frontend
    pieces = pieces_of(data, frontend, seconds)
    counts = frontend.encoder.inputs.counts(np.vstack(list(pieces.values())))
    print("The chip's sensor will play, in this order:", *map(ascii, pieces), flush=True)
    labels = play(
        folder / "link.elf", counts, host, int(len(counts) / frontend.tick_rate) + MARGIN_S
    )
    if not labels:
        raise SpikeError("no labels came over the topics")
    truths = np.repeat(list(pieces), [len(samples) for samples in pieces.values()])
    stamps = np.array([nanoseconds(label.header.stamp) for label in labels])
    ticks = ((stamps - stamps[0]) // frontend.period_ns).clip(0, len(truths) - 1)
    right = np.mean(truths[ticks] == [label.best for label in labels])
    print(f"{len(labels)} labels for {len(truths)} ticks, {right:.0%} right, changes included.")


if __name__ == "__main__":
    runner.main(main)
