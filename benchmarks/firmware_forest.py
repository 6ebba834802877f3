"""The peer of the exported model: an emlearn forest, built for the same board."""

import shutil
from collections import Counter

import numpy as np

from benchmarks import firmware_tools as tools
from benchmarks import runner
from benchmarks.datasets import label_of
from spike_core.sampling.grid import lay_on_grid
from spike_core.sampling.ticks import joined


def runs_of(recordings, model):
    """For each unbroken run of ticks: its recording, its samples, and each tick's class or -1."""
    frontend = model.frontend
    for recording in recordings:
        for run in joined(lay_on_grid(recording, frontend.channels, frontend.tick_rate)):
            truths = np.full(len(run.samples), -1)
            for first, stop, label in run.spans(recording.intervals):
                truths[first:stop] = model.classes.index(label)
            yield recording, run.samples, truths


def held_out(recordings):
    """The last third of the recordings that start with each class, so mostly other people."""
    total, seen, held = Counter(map(label_of, recordings)), Counter(), set()
    for recording in recordings:
        seen[label_of(recording)] += 1
        if seen[label_of(recording)] > round(2 / 3 * total[label_of(recording)]):
            held.add(id(recording))
    return held


def measure_forest(exported, training, test, counted, folder, flash, seeds):
    """It gets the chip's 16-bit inputs. Instructions are counted on the samples `counted`."""
    inputs, arrays = exported.link.frontend.encoder.inputs, {}
    for split, recordings in (("test", test), ("train", training)):
        owners, samples, truths = zip(*runs_of(recordings, exported.link), strict=True)
        arrays[f"{split}_inputs"] = inputs.scaled(inputs.counts(np.vstack(samples))).astype("i2")
        arrays[f"{split}_truths"] = np.concatenate(truths)
        arrays[f"{split}_cuts"] = np.cumsum([len(own) for own in truths])[:-1]
    held = held_out(training)
    np.savez(folder / "data.npz", held=[id(owner) in held for owner in owners], **arrays)
    result = runner.run_peer("forest.py", folder, flash, seeds)

    tools.write_sources(exported, folder)
    shutil.copy(runner.ROOT / "benchmarks/peers/forest.c", folder / "extras/mps2")
    flags = f"WARNINGS=-I. -DON_BOARD -DWITH_FOREST -DWINDOW={result['window']}"
    tools.run(["make", "-C", folder, "forest.elf", flags])
    sent = tools.on_board(folder / "forest.elf", inputs.scaled(inputs.counts(counted)))
    times = np.frombuffer(sent, "<u4").reshape(-1, 3)[:, :2]
    sizes = tools.run(["arm-none-eabi-size", folder / "forest.elf"]).split()[6:9]
    instructions = tools.instructions(times)[1:].mean()
    return result | {"instructions": instructions, "flash": int(sizes[0]), "ram": int(sizes[2])}
