"""Exported models of 64 neurons: their costs and accuracy, beside an emlearn forest."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import firmware_tools as tools
from benchmarks import runner
from benchmarks.datasets import locate, streams
from benchmarks.firmware_forest import measure_forest, runs_of
from benchmarks.runner import spread, table
from spike_core import SpikeError, load_data, train
from spike_core.base.settings import LabelSettings
from spike_core.export.chip import ChipClassifier
from spike_core.export.exported import export
from spike_core.export.footprint import footprints
from spike_core.export.losses import events_on_data
from spike_core.reports.evaluation import evaluate
from spike_core.session.local import adapt

DATASETS = ("HAPT", "DogSurf")
REPORTING = ("FrankaContact", "ALFA")
LATER = ("unknown", "chip unknown", "lessons", "trained again")
FLASH = 12 * 1024
COUNTED_TICKS = 500  # of each class


def trained(training, seed):
    return train(training, {"neurons": 64, "seed": seed})


def counted_samples(test, model):
    _, samples, truths = zip(*runs_of(test, model), strict=True)
    samples, truths = np.vstack(samples), np.concatenate(truths)
    return np.vstack([samples[truths == k][:COUNTED_TICKS] for k in range(len(model.classes))])


def on_the_board(exported, samples):
    """Instructions per tick of the encoder, the link and the classifier, and the link's bytes."""
    counts, found = tools.counts_of(exported, samples), {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tools.write_sources(exported, folder)
        shutil.copy(Path(__file__).with_name("firmware_count.c"), folder / "extras/mps2/count.c")
        for cpu in ("m0plus", "m4"):
            tools.run(["make", "-C", folder, "-B", "count.elf", "link.elf", f"CPU=cortex-{cpu}"])
            times = np.frombuffer(tools.on_board(folder / "count.elf", counts), "<u4")
            means = tools.instructions(times.reshape(-1, 4)).mean(axis=0)
            parts = zip(("encoder", "link", "classifier"), means, strict=True)
            found |= {f"{part} {cpu}": mean for part, mean in parts}
        sent = len(tools.on_board(folder / "link.elf", counts))
    return found | {"bytes": sent / len(samples) * exported.link.frontend.tick_rate}


def ours(options, name, seed):
    training, test = streams(name, options)
    model = trained(training, seed)
    exported = export(model)
    chip, sizes, rate = exported.chip, footprints(exported.sources()), model.frontend.tick_rate
    unpruned = export(model, hidden=10_000).chip
    results = {
        "float": evaluate(model, test),
        "unpruned": evaluate(unpruned.model, test, classifier=ChipClassifier(unpruned)),
        "chip": evaluate(chip.model, test, classifier=ChipClassifier(chip)),
        "link": evaluate(exported.link, test),
        "trained link": evaluate(train(training, {}, encoder=exported.link), test),
    }
    return {
        **{key: result.accuracy for key, result in results.items()},
        **{f"{key} delay": result.summary()["mean_delay_s"] for key, result in results.items()},
        **{f"{key} unknown": result.summary()["unknown"] for key, result in results.items()},
        **{f"whole {key}": size for key, size in sizes.whole._asdict().items()},
        **{f"link {key}": size for key, size in sizes.link._asdict().items()},
        **on_the_board(exported, counted_samples(test, model)),
        "rate": rate,
        "batch": chip.network.pools.batch,
        "wait": (exported.slots.frame_ticks - 1) / rate,
    }


def forest(options, name):
    training, test = streams(name, options)
    exported = export(train(training, {"neurons": 1, "fit": "random", "hidden": [0]}))
    counted = counted_samples(test, exported.link)
    with tempfile.TemporaryDirectory() as scratch:
        return measure_forest(
            exported, training, test, counted, Path(scratch), FLASH, options.seeds
        )


def taught_later(options, name, late):
    """Neither the firmware nor the host's training has seen the class `late`."""
    training, test = streams(name, options)
    others = only(training, lambda label: label != late)
    model = trained(others, 0)
    chip, link = export(model)
    host = train(others, {}, encoder=link)
    result = evaluate(adapt(host, only(training, lambda label: label == late)), test)
    again = evaluate(train(training, {}, encoder=link), test)
    unseen = only(test, lambda label: label == late)
    return {
        "lessons": result.accuracy,
        "trained again": again.accuracy,
        "unknown": evaluate(model, unseen).summary()["unknown"],
        "chip unknown": evaluate(chip.model, unseen, classifier=ChipClassifier(chip)).summary()[
            "unknown"
        ],
    }


def reported(options, name):
    """Events, and the alarms of a model of normal input, with encoders of the default size."""
    normal = name == "ALFA"
    training, test = (load_data(locate(name, options.data), split) for split in ("TRAIN", "TEST"))
    model = train(training, {"events": not normal}, normal=normal)
    again = train(training, {"events": not normal}, encoder=export(model).link, normal=normal)
    return {
        f"{title}{name}": counts
        for title, own in (("", model), ("trained again: ", again))
        for name, counts in events_on_data(own, export(own), test, LabelSettings()).items()
    }


def only(recordings, wanted):
    kept = (
        replace(r, intervals=tuple(i for i in r.intervals if wanted(i.label))) for r in recordings
    )
    return [recording for recording in kept if recording.intervals]


def classes_of(name, options):
    return sorted({i.label for recording in streams(name, options)[0] for i in recording.intervals})


def main():
    options = runner.parse_options("firmware", __doc__)
    if tools.MISSING:
        raise SpikeError(f"{tools.MISSING[0]} is missing: {tools.HOW_TO_INSTALL}")
    names, seeds = options.only or DATASETS, range(options.seeds)
    late = [(name, own) for name in names if not options.quick for own in classes_of(name, options)]
    jobs = [(ours, name, seed) for seed in seeds for name in names]
    jobs += [*((forest, name) for name in names), *((taught_later, *pair) for pair in late)]
    reporting = () if options.only or options.quick or options.validate else REPORTING
    jobs += [(reported, name) for name in reporting]
    runs = runner.run_jobs(jobs, options)

    def values(name, key):
        return np.array([runs[ours, name, seed][key] for seed in seeds])

    def row(title, cell):
        return [title, *map(cell, names)]

    def mean(key, **style):
        return row(key, lambda name: spread(values(name, key), **style))

    def most(key):
        return row(key, lambda name: f"{values(name, key).max():,.1f}")

    def per_tick(name):
        return (values(name, "encoder m4") + values(name, "classifier m4")).mean()

    def peer(key):
        return row(f"forest: {key}", lambda name: runs[forest, name][key])

    def of_forest(name, ticks):
        return f"{runs[forest, name]['instructions'] * ticks:,.0f}"

    models = ("float", "unpruned", "chip", "link", "trained link")
    parts = [
        f"{part} {cpu}" for cpu in ("m4", "m0plus") for part in ("encoder", "link", "classifier")
    ]
    costs = [*(f"{use} {key}" for use in ("whole", "link") for key in ("flash", "ram")), *parts]
    beside = [
        row("forest: accuracy", lambda n: spread(runs[forest, n]["accuracies"])),
        *map(peer, ("kind", "trees", "window", "kept", "flash", "ram")),
        row("forest: per label", lambda n: of_forest(n, runs[forest, n]["hop"])),
        row("forest: per second", lambda n: of_forest(n, values(n, "rate")[0])),
        row("ours: per label", lambda n: f"{per_tick(n) * values(n, 'batch')[0]:,.0f}"),
        row("ours: per second", lambda n: f"{per_tick(n) * values(n, 'rate')[0]:,.0f}"),
    ]
    later = [
        [
            *pair,
            *(spread([runs[(taught_later, *pair)][key]]) for key in LATER),
            spread(values(pair[0], "trained link")[:1]),
        ]
        for pair in late
    ]
    header = ["", *names]
    tables = [
        table("Accuracy", header, map(mean, models)),
        table("Called unknown", header, [mean(f"{key} unknown") for key in models]),
        table("Delay (ms)", header, [mean(f"{key} delay", scale=1000, digits=0) for key in models]),
        table("Costs, the most of any seed", header, [*map(most, [*costs, "bytes", "batch"])]),
        table("Beside the forest", header, beside),
        table("Taught later", ["", "Class", *LATER, "From the start"], later),
        table(
            "Reports",
            ["", "", ""],
            ([n, *own] for n in reporting for own in runs[reported, n].items()),
        ),
    ]
    runner.write_tables(tables, options)


if __name__ == "__main__":
    runner.main(main)
