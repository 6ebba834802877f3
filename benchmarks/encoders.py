"""Accuracy against an encoder's size and its bytes, and what SOLSA adds to a small one."""

import numpy as np
from matplotlib.figure import Figure

from benchmarks import runner
from benchmarks.datasets import FIVE, segments, shuffled, streams
from benchmarks.runner import spread, table
from spike_core import evaluate, train
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.resonator_levels import NEURONS
from spike_core.learning.model import Model
from spike_core.reports.traffic import IMU_BYTES, MESSAGE_BYTES, SAMPLE_BYTES, SPIKE_BYTES
from spike_core.session.local import adapt

SEGMENTS, STREAMS = (*FIVE, "NATOPS"), ("DogSurf", "HAPT")
FITS = ("random", "selected", "learned")
SIZES = (32, 64, 256)
SPARSE = 0.03  # the density of one more point, at 64 neurons
RATE = 50  # ticks per second, at which bytes are counted
LINEAR = {"hidden": [0]}


def split(options, name):
    return (streams if name in STREAMS else segments)(name, options)


def figures(model, test):
    result = evaluate(model, test)
    return {"accuracy": result.accuracy, "spikes": result.spikes_per_tick}


def linear(options, name, fit, neurons, density, seed):
    training, test = split(options, name)
    values = {"fit": fit, "neurons": neurons, "density": density, "seed": seed}
    return figures(train(training, LINEAR | values), test)


def whole(options, name, fit, neurons, seed):
    """With the hidden layer, as `spike train` makes it."""
    training, test = split(options, name)
    return figures(train(training, {"fit": fit, "neurons": neurons, "seed": seed}), test)


def from_lessons(options, name, seed):
    """One pass of lessons, from an empty network behind 32 random neurons."""
    training, test = split(options, name)
    frontend = train(training, LINEAR | {"fit": "random", "neurons": 32, "seed": seed}).frontend

    def accuracy(values):
        blank = Model.blank(frontend, NetworkSettings(**values))
        return evaluate(adapt(blank, shuffled(training, seed)), test).accuracy

    return {"linear": accuracy(LINEAR), "hidden": accuracy({})}


def bytes_per_second(spikes_per_tick):
    return RATE * (MESSAGE_BYTES + SPIKE_BYTES * spikes_per_tick)


def plot(curves, default, path):
    """`curves` has (neurons, density, accuracy, spikes per tick) for each point of each fit."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    by_size, by_bytes = figure.subplots(1, 2, sharey=True)
    for fit, points in curves.items():
        neurons, density, accuracy, spikes = np.transpose(points)
        by_size.plot(neurons[density == 0], 100 * accuracy[density == 0], "o-", label=fit)
        order = np.argsort(spikes)
        by_bytes.plot(bytes_per_second(spikes[order]) / 1000, 100 * accuracy[order], "o-")
    neurons, accuracy, spikes = default
    by_size.plot(neurons, 100 * accuracy, "k*", markersize=10, label="default")
    by_bytes.plot(bytes_per_second(spikes) / 1000, 100 * accuracy, "k*", markersize=10)
    for name, size in (("6 float32 samples", 6 * SAMPLE_BYTES), ("Imu messages", IMU_BYTES)):
        by_bytes.axvline(RATE * size / 1000, color="grey", linestyle=":")
        place = {"xycoords": ("data", "axes fraction"), "rotation": 90, "ha": "right"}
        by_bytes.annotate(name, (RATE * size / 1000, 0.03), color="grey", **place)
    by_size.set(xscale="log", xlabel="Neurons", ylabel="Mean accuracy (%)")
    by_size.set_xticks([*SIZES, neurons], map(str, [*SIZES, neurons]))
    by_size.minorticks_off()
    by_size.legend()
    by_bytes.set(xlim=(0, None), xlabel=f"kB per second on spikes, at {RATE} ticks per second")
    figure.savefig(path, dpi=110)


def main():
    options = runner.parse_options("encoders", __doc__)
    names = options.only or (SEGMENTS[:3] if options.quick else (*STREAMS, *SEGMENTS))
    seeds, taught = range(options.seeds), [name for name in names if name not in STREAMS]
    points = [*((neurons, 0.0) for neurons in SIZES), (64, SPARSE)]
    kinds = [(linear, fit, *point) for fit in FITS for point in points]
    kinds += [(whole, "random", 32), (whole, "learned", 64), (whole, "learned", 0)]
    jobs = [(job, name, *rest, seed) for name in names for job, *rest in kinds for seed in seeds]
    jobs += [(from_lessons, name, seed) for name in taught for seed in seeds]
    runs = runner.run_jobs(jobs, options)

    def scores(job, *rest, key="accuracy", among=names):
        """[dataset, seed]"""
        return np.array([[runs[(job, n, *rest, seed)][key] for seed in seeds] for n in among])

    def row(title, values):
        cells = [f"{100 * own.mean():.1f}" for own in values]
        return [title, *[""] * (len(names) - len(cells)), *cells, spread(values.mean(axis=0))]

    def point(*kind):
        return scores(*kind).mean(), scores(*kind, key="spikes").mean()

    def size_row(neurons, density):
        own = [spread(scores(linear, fit, neurons, density).mean(axis=0)) for fit in FITS]
        spikes = point(linear, "learned", neurons, density)[1]
        title = f"{neurons}, `density` {density}" if density else neurons
        return [title, *own, f"{spikes:.1f}", f"{bytes_per_second(spikes):,.0f}"]

    curves = {fit: [(*at, *point(linear, fit, *at)) for at in points] for fit in FITS}
    plot(curves, (NEURONS, *point(whole, "learned", 0)), options.out / "encoders.png")
    rows = [
        row("default", scores(whole, "learned", 0)),
        row("64 learned", scores(whole, "learned", 64)),
        row("32 learned, no hidden layer", scores(linear, "learned", 32, 0.0)),
        row("32 random, no hidden layer", scores(linear, "random", 32, 0.0)),
        row("32 random", scores(whole, "random", 32)),
        row("32 random, no hidden layer, taught", scores(from_lessons, key="linear", among=taught)),
        row("32 random, taught", scores(from_lessons, key="hidden", among=taught)),
    ]
    header = ["Neurons", *map(str.title, FITS), "Spikes per tick", "Bytes per second"]
    tables = [
        table("Sizes, with no hidden layer", header, [size_row(*at) for at in points]),
        table("By dataset", ["Neurons", *names, "Mean"], rows),
    ]
    runner.write_tables(tables, options)


if __name__ == "__main__":
    runner.main(main)
