"""The paper's six experiments, as tables and plots."""

import numpy as np
from matplotlib.figure import Figure

from benchmarks import runner
from benchmarks.datasets import FIVE, SEVEN, locate
from benchmarks.paper_runs import FAULTS, PASSES, SHARES, VARIANTS, bptt, lstm, peak_memory, snn
from benchmarks.runner import spread, table
from spike_core.base.settings import TOPOLOGIES, EncoderSettings
from spike_core.encoders.encoder import Calibration
from spike_core.encoders.reservoir import Reservoir

QUICK = ("BasicMotions", "JapaneseVowels", "RacketSports")
LENGTHS = (100, 1000, 10_000)
# The reservoir encoder's accuracy, as the paper's talk gives it.
REPORTED = dict(zip(SEVEN, (100, 98.0, 92.3, 85.0, 89.0, 62.0, 94.3), strict=True))
ENCODERS = {
    "Reservoir": (snn, "reservoir"),
    "Population, optimized": (snn, "population-optimized"),
    "Population, random": (snn, "population"),
    "LSTM-Low": (lstm, "low"),
    "LSTM-High": (lstm, "high"),
}
SKIP = {
    "Reservoir": (snn, "reservoir"),
    "without skip": (snn, "reservoir-no-skip"),
    "Population, random": (snn, "population"),
    "without skip ": (snn, "population-no-skip"),
    "Skip only": (snn, "skip"),
}
RESERVOIRS = {"simple": (snn, "reservoir")} | {name: (snn, name) for name in TOPOLOGIES[1:]}
METHODS = {"SOLSA": (snn, "reservoir"), "BPTT": (bptt,)}


class Results:
    def __init__(self, options):
        self.options, self.seeds = options, range(options.seeds)
        self.names = options.only or (QUICK if options.quick else SEVEN)
        for name in self.names:
            locate(name, options.data)
        systems = [
            *((snn, variant) for variant in VARIANTS),
            (lstm, "low"),
            (lstm, "high"),
            (bptt,),
        ]
        jobs = [
            (f, name, *rest, seed)
            for name in self.names
            for f, *rest in systems
            for seed in self.seeds
        ]
        jobs += [
            (peak_memory, m, n, s) for m in ("solsa", "bptt") for n in LENGTHS for s in self.seeds
        ]
        self.runs = runner.run_jobs(jobs, options)

    def of(self, system, key="accuracy"):
        """[dataset, seed, ...]"""
        function, *rest = system
        return np.array(
            [
                [self.runs[(function, name, *rest, s)][key] for s in self.seeds]
                for name in self.names
            ]
        )

    def compare(self, title, file, systems, reported=False):
        scores = {label: self.of(system) for label, system in systems.items()}
        groups = {name: [row] for row, name in enumerate(self.names)}
        if set(FIVE) < set(self.names):
            groups["**Mean of the first five**"] = [self.names.index(name) for name in FIVE]
        groups["**Mean**"] = list(range(len(self.names)))
        rows = [
            [name, *(spread(x[own].mean(0)) for x in scores.values())]
            for name, own in groups.items()
        ]
        for row, own in zip(rows, groups.values(), strict=True) if reported else ():
            row.insert(1, f"{np.mean([REPORTED.get(self.names[n], np.nan) for n in own]):.1f}")
        figure = Figure(figsize=(10, 3.5), layout="constrained")
        axes, width = figure.subplots(), 0.8 / len(scores)
        for place, (label, x) in enumerate(scores.items()):
            axes.bar(
                np.arange(len(x)) + place * width,
                100 * x.mean(1),
                width,
                yerr=100 * x.std(1),
                label=label,
            )
        axes.set_xticks(np.arange(len(self.names)) + 0.4 - width / 2, self.names, fontsize=8)
        self.save(figure, file, title=title, ylabel="accuracy (%)")
        return table(title, ["Dataset", *["Paper's reservoir"] * reported, *scores], rows)

    def save(self, figure, file, **labels):
        figure.axes[0].set(**labels)
        figure.legend(loc="outside right upper")
        figure.savefig(self.options.out / f"{file}.png", dpi=120)


def complexity():
    rows, calibration = [], Calibration([np.zeros((1, 10), np.float32)], 1, False)
    for name in TOPOLOGIES:
        built = Reservoir.build(
            EncoderSettings(topology=name), calibration, np.random.default_rng(0)
        )
        sizes = (
            f"{built.connections / 100:g} I²",
            f"{len(built.bias) / 10:g} I",
            built.memory,
        )
        rows.append([name, *sizes, "tanh" if built.squash else "Heaviside"])
    return table(
        "3. Complexity, for I channels",
        ["Reservoir", "Connections", "Neurons", "Memory", "Activation"],
        rows,
    )


def hardware(results):
    system = snn, "reservoir"
    crossed, recovery, faulty = (
        results.of(system, key) for key in ("crossed", "recovery", "faulty")
    )
    own, rows = np.eye(len(results.seeds), dtype=bool), []
    for name, matrix, passes, faults in zip(results.names, crossed, recovery, faulty, strict=True):
        cells = " / ".join(" ".join(f"{100 * x:.0f}" for x in row) for row in matrix)
        figures = (
            matrix[own],
            matrix[~own],
            passes[:, 0],
            passes[:, -1],
            *([f[key] for f in faults] for key in FAULTS),
        )
        rows.append([name, cells, *map(spread, figures)])
    figure = Figure(figsize=(10, 2), layout="constrained")
    for axes, name, matrix in zip(
        figure.subplots(1, len(crossed), squeeze=False)[0], results.names, crossed, strict=True
    ):
        axes.imshow(matrix, vmin=0, vmax=1, cmap="Blues")
        axes.set(xticks=[], yticks=[], xlabel="encoder", ylabel="classifier")
        axes.set_title(name, fontsize=8)
    figure.savefig(results.options.out / "4-hardware.png", dpi=120)
    header = [
        "Dataset",
        "Classifier by encoder",
        "Matched",
        "Mismatched",
        "After 1 pass",
        f"After {PASSES}",
    ]
    return table(
        "4. Hardware variation", [*header, *(f"`{k}` {v}" for k, v in FAULTS.items())], rows
    )


def timing(results):
    population = snn, "population-optimized"
    curves = {
        "Population, adapted": results.of(population, "adapted").mean(0),
        "Population, fixed": results.of(population, "fixed").mean(0),
        "LSTM-High": results.of((lstm, "high"), "fixed").mean(0),
        "LSTM-Low": results.of((lstm, "low"), "fixed").mean(0),
    }
    figure = Figure(figsize=(8, 3.5), layout="constrained")
    axes = figure.subplots()
    for label, curve in curves.items():
        axes.errorbar(100 * np.array(SHARES), 100 * curve.mean(0), 100 * curve.std(0), label=label)
    results.save(figure, "5-timing", xlabel="sampling rate (% of nominal)", ylabel="accuracy (%)")
    rows = [[label, *map(spread, curve.T)] for label, curve in curves.items()]
    return table(
        "5. Timing variation, mean of the datasets",
        ["Sampling rate", *(f"{s:.0%}" for s in SHARES)],
        rows,
    )


def memory(results):
    figure, rows = Figure(figsize=(6, 3.5), layout="constrained"), []
    axes = figure.subplots()
    for method in ("solsa", "bptt"):
        sizes = (
            np.array(
                [[results.runs[peak_memory, method, n, s] for s in results.seeds] for n in LENGTHS]
            )
            / 1e6
        )
        axes.semilogx(LENGTHS, sizes.mean(1), "o-", label=method.upper())
        rows.append([method.upper(), *(spread(row, 1) for row in sizes)])
    results.save(figure, "6-memory", xlabel="ticks", ylabel="added peak memory (MB)")
    return table(
        "6. Peak memory added by one sequence, in MB", ["Ticks", *(f"{n:,}" for n in LENGTHS)], rows
    )


def main():
    options = runner.parse_options("paper", __doc__)
    results = Results(options)
    tables = [
        results.compare("1. Encoders and LSTMs", "1-encoders", ENCODERS, reported=True),
        results.compare("2. Skip connection", "2-skip", SKIP),
        results.compare("3. Reservoirs", "3-reservoirs", RESERVOIRS),
        complexity(),
        hardware(results),
        timing(results),
        results.compare("6. SOLSA and BPTT", "6-bptt", METHODS),
        memory(results),
    ]
    runner.write_tables(tables, options)


if __name__ == "__main__":
    runner.main(main)
