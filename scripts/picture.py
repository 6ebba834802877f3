"""Draw the README's picture: a stream model on five unseen BasicMotions recordings in a row."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from spike_core import Pipeline, load_data, train
from spike_core.encoders.device import Device
from spike_core.recordings.archives import DEMO, fetch

folder = fetch(DEMO)
streams = [replace(recording, segments=()) for recording in load_data(folder, "TRAIN")]
model, test = train(streams, {}), load_data(folder, "TEST")
shown = [test[index] for index in (0, 20, 10, 30, 21)]
samples = np.vstack([recording.series[0].samples for recording in shown])
seconds = np.arange(len(samples)) / model.frontend.tick_rate

figure = Figure(figsize=(9, 4.4), layout="constrained")
signals, raster, scores = figure.subplots(3, sharex=True, height_ratios=(2, 3, 2))
signals.plot(seconds, samples[:, :3], linewidth=0.7)
signals.set(ylabel="acceleration", xlim=(0, seconds[-1]))
for place, recording in enumerate(shown):
    name = recording.intervals[0].label
    signals.text((place + 0.5) / len(shown), 1.05, name, ha="center", transform=signals.transAxes)
tick, neuron = np.nonzero(Device(model.frontend).raster(samples)[:, :80])
raster.scatter(seconds[tick], neuron, s=1.5, c="black", marker="|", linewidths=0.7)
raster.set(ylabel="neuron")
scores.plot(seconds, [label.scores for label in Pipeline(model).feed(samples)], label=model.classes)
scores.set(ylabel="score", xlabel="seconds")
figure.legend(loc="outside lower center", ncols=4, frameon=False)
figure.savefig(Path(__file__).parents[1] / "docs" / "pipeline.png", dpi=110)
