"""The default model's accuracy beside MiniRocket's, its ablation, and its sense of the unknown."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks import runner
from benchmarks.datasets import FIVE, SEVEN, label_of, samples_of, segments, streams
from benchmarks.runner import spread, table
from spike_core import evaluate, save_model, train
from spike_core.base.config import read_config
from spike_core.reports.evaluation import accuracy_without_marks

VARIANTS = {
    "default": {},
    "sparse": read_config(runner.ROOT / "config" / "sparse.yaml"),
    "SOLSA off": {"fit": "selected", "hidden": [0]},
    "random neurons": {"fit": "random", "hidden": [0]},
    "reservoir encoder": {"encoder": "reservoir"},
}
LEFT_OUT = ("Epilepsy", "JapaneseVowels")
SEGMENTS = (*SEVEN, "NATOPS", "BorealTC")
STREAMS = (
    *("HAPT", "DogSurf", "BorealTC", "BorealTC with wheels"),
    *("FrankaContact", "FrankaContact, which link"),
)
COSTS = ["Spikes per tick", "Operations per tick", "Model (MB)"]


def score(model, test):
    with tempfile.TemporaryDirectory() as folder:
        save_model(model, path := Path(folder, "model.spike"))
        sizes = {"bytes": path.stat().st_size, "neurons": model.frontend.neurons}
    return evaluate(model, test).summary() | sizes


def on_segments(options, name, variant, seed):
    training, test = segments(name, options)
    model = train(training, VARIANTS[variant] | {"seed": seed})
    unmarked = accuracy_without_marks(model, test) if variant == "default" else None
    return score(model, test) | {"unmarked": unmarked}


def on_streams(options, name, variant, seed):
    training, test = streams(name, options)
    return score(train(training, VARIANTS[variant] | {"seed": seed}), test)


def minirocket(options, name, seeds):
    """Unequal lengths are padded with zeros."""
    split = dict(zip(("train", "test"), segments(name, options), strict=True))
    longest, arrays = max(len(samples_of(r)) for part in split.values() for r in part), {}
    for part, recordings in split.items():
        cases = (samples_of(recording).T for recording in recordings)
        arrays[f"x_{part}"] = [np.pad(x, ((0, 0), (0, longest - x.shape[1]))) for x in cases]
        arrays[f"y_{part}"] = [label_of(recording) for recording in recordings]
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "split.npz"), **arrays)
        return runner.run_peer("minirocket.py", path, seeds)


def left_out(options, name, seed):
    """Means over each class being the one that training leaves out."""
    (training, test), figures = segments(name, options), []
    for stranger in sorted(set(map(label_of, training))):
        model = train([r for r in training if label_of(r) != stranger], {"seed": seed})
        rows = evaluate(model, test).scored
        new = rows["truth"] == len(model.classes)
        order = np.sign(rows["novelty"][new, None] - rows["novelty"][~new])
        unknown = rows["shown"] < 0
        figures.append([(order.mean() + 1) / 2, unknown[new].mean(), unknown[~new].mean()])
    return np.mean(figures, axis=0).tolist()


def main():
    options = runner.parse_options("accuracy", __doc__)
    seeds, everything = range(options.seeds), (*SEGMENTS, *STREAMS)
    chosen = options.only or (("BasicMotions", *LEFT_OUT) if options.quick else everything)
    names = [name for name in SEGMENTS if name in chosen]
    five, recorded = [n for n in FIVE if n in chosen], [n for n in STREAMS if n in chosen]
    light = ("default", "SOLSA off")
    jobs = [
        (on_segments, n, v, s)
        for n in names
        for v in (VARIANTS if n in five else light)
        for s in seeds
    ]
    jobs += [(on_streams, n, v, s) for n in recorded for v in light for s in seeds]
    jobs += [(minirocket, name, options.seeds) for name in names]
    jobs += [(left_out, name, s) for name in LEFT_OUT if name in chosen for s in seeds]
    runs = runner.run_jobs(jobs, options)

    def mean(key, group, variant="default", job=on_segments):
        """For each seed, over a group of datasets."""
        return np.mean(
            [[runs[job, name, variant, s][key] for s in seeds] for name in group], axis=0
        )

    def costs(*which):
        spikes, work, size = (
            mean(key, *which).mean() for key in ("spikes_per_tick", "operations_per_tick", "bytes")
        )
        return (
            f"{spikes:.0f} ({spikes / mean('neurons', *which).mean():.1%})",
            f"{work:,.0f}",
            f"{size / 1e6:.1f}",
        )

    def segment_row(title, group):
        peer = np.mean(
            [[run["accuracy"] for run in runs[minirocket, n, options.seeds]] for n in group], axis=0
        )
        own = [spread(mean("accuracy", group, variant)) for variant in light]
        shares = [f"{100 * mean(key, group).mean():.1f}" for key in ("unmarked", "unknown")]
        return [
            title,
            own[0],
            spread(peer),
            own[1],
            *shares,
            f"{mean('calibration_error', group).mean():.3f}",
            *costs(group),
        ]

    def stream_row(name):
        own = [spread(mean("accuracy", [name], variant, on_streams)) for variant in light]
        keys = {"unknown": 100, "mean_delay_s": 1, "false_changes_per_minute": 1}
        steadiness = [
            spread(mean(key, [name], "default", on_streams), scale) for key, scale in keys.items()
        ]
        calibration = f"{mean('calibration_error', [name], 'default', on_streams).mean():.3f}"
        return [name, *own, calibration, *steadiness, *costs([name], "default", on_streams)]

    groups = {name: [name] for name in names} | (
        {"**Mean of the first five**": five} if five else {}
    )
    unknown = {
        name: np.transpose([runs[left_out, name, s] for s in seeds])
        for name in LEFT_OUT
        if name in chosen
    }
    tables = [
        table(
            "Segments",
            [
                "Dataset",
                "Default",
                "MiniRocket",
                "SOLSA off",
                "No marks",
                "Unknown",
                "ECE",
                *COSTS,
            ],
            [segment_row(*group) for group in groups.items()],
        ),
        table(
            "Streams",
            [
                "Dataset",
                "Default",
                "SOLSA off",
                "ECE",
                "Unknown",
                "Delay (s)",
                "False changes per minute",
                *COSTS,
            ],
            map(stream_row, recorded),
        ),
        table(
            "Ablation, mean of the first five",
            ["Model", "Accuracy", *COSTS],
            [[v, spread(mean("accuracy", five, v)), *costs(five, v)] for v in VARIANTS if five],
        ),
        table(
            "One class left out",
            ["Dataset", "AUROC", "Left-out class called unknown", "Taught classes called unknown"],
            [[name, spread(x[0], 1, 3), spread(x[1]), spread(x[2])] for name, x in unknown.items()],
        ),
    ]
    runner.write_tables(tables, options)


if __name__ == "__main__":
    runner.main(main)
