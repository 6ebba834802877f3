"""Teaching the way people do: a class at a time, few examples, a new encoder, a cold start."""

from dataclasses import replace

import numpy as np

from benchmarks import runner
from benchmarks.datasets import label_of, resampled, samples_of, segments, streams
from benchmarks.kills import Kill, kills, summary
from benchmarks.runner import spread, table
from spike_core import evaluate, train
from spike_core.base.settings import NetworkSettings
from spike_core.learning.model import Model
from spike_core.recordings.recording import Recording, Series, period_ns
from spike_core.runtime.offline import cold_frontend
from spike_core.session.local import adapt

NAMES = ("Epilepsy", "JapaneseVowels", "RacketSports")
_ROBOTS = 5


def situations(options, name, seed):
    training, test = segments(name, options)
    values, classes = {"seed": seed}, sorted(set(map(label_of, training)))
    by_class = {k: [r for r in training if label_of(r) == k] for k in classes}
    in_turn = [recording for own in by_class.values() for recording in own]
    ten = [recording for own in by_class.values() for recording in own[:10]]
    ordinary, other = train(training, values), train(training, {"seed": seed + 100}).frontend
    cold = Model.blank(cold_frontend(in_turn, values), NetworkSettings())

    def accuracy(model, recordings=test):
        return evaluate(model, recordings).accuracy

    def added(late):
        return adapt(train([r for r in training if label_of(r) != late], values), by_class[late])

    figures = {
        "Ordinary training": accuracy(ordinary),
        "One pass, one class after another": accuracy(
            adapt(Model.blank(ordinary.frontend, ordinary.settings), in_turn)
        ),
        "The same from a cold start": accuracy(adapt(cold, in_turn)),
        "A class added later, each in turn": np.mean([accuracy(added(late)) for late in classes]),
        "Another encoder, ten examples per class": accuracy(adapt(ordinary, ten, frontend=other)),
        "Another encoder, one pass": accuracy(adapt(ordinary, training, frontend=other)),
    }
    for share in (0.5, 1.5):
        taught, stretched = adapt(ordinary, resampled(training, share)), resampled(test, share)
        figures[f"Sampling at {share:.0%}, not adapted"] = accuracy(ordinary, stretched)
        figures[f"Sampling at {share:.0%}, one pass"] = accuracy(taught, stretched)
    return figures


def cold_start(options, seed):
    """Each person's first recording: calibrate on standing, teach first bouts, score the rest."""
    firsts, figures = {}, []
    for recording in streams("HAPT", options)[1]:
        firsts.setdefault(recording.name.partition("_")[2], recording)
    for recording in firsts.values():
        bouts = {bout.label: bout for bout in reversed(recording.intervals)}
        start = bouts["STANDING"].start_ns // period_ns(50)
        still = Series.regular(recording.channels, samples_of(recording)[start : start + 250], 50)
        model = Model.blank(
            cold_frontend([Recording("still", (still,))], {"seed": seed}), NetworkSettings()
        )
        taught = adapt(model, [replace(recording, intervals=tuple(sorted(bouts.values())))])
        later = tuple(bout for bout in recording.intervals if bout not in bouts.values())
        scores = evaluate(taught, [replace(recording, intervals=later)]).summary()
        figures.append([scores["accuracy"], scores["unknown"]])
    return np.mean(figures, axis=0).tolist()


def main():
    options = runner.parse_options("teaching", __doc__)
    chosen, seeds = options.only or (*NAMES, "HAPT", "kills"), range(options.seeds)
    names, count = [name for name in NAMES if name in chosen], 10 if options.quick else 100
    jobs = [(situations, name, seed) for name in names for seed in seeds]
    jobs += [(cold_start, seed) for seed in seeds if "HAPT" in chosen]
    runs, tables = runner.run_jobs(jobs, options), []
    if names:
        keys = list(runs[jobs[0]])
        scores = np.array(
            [[list(runs[situations, name, s].values()) for s in seeds] for name in names]
        ).T
        changes = (scores - scores[0]).mean(axis=(1, 2))
        rows = [
            [k, *map(spread, x.T), spread(x.mean(1)), f"{100 * d:+.1f}"]
            for k, x, d in zip(keys, scores, changes, strict=True)
        ]
        tables.append(table("Teaching", ["Situation", *names, "Mean", "Change"], rows))
    if "HAPT" in chosen:
        figures = np.transpose([runs[cold_start, seed] for seed in seeds])
        tables.append(
            table("HAPT from a cold start", ["Accuracy", "Unknown"], [map(spread, figures)])
        )
    if "kills" in chosen:
        options.jobs = _ROBOTS  # each mostly waits for discovery
        jobs = [(kills, count // _ROBOTS, seed) for seed in range(_ROBOTS)]
        runs = runner.run_jobs(jobs, options).values()
        header, row = summary([Kill(*kill) for run in runs for kill in run])
        tables.append(table("SIGKILL while teaching and saving", header, [row]))
    runner.write_tables(tables, options)


if __name__ == "__main__":
    runner.main(main)
