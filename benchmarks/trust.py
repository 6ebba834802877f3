"""A changed sensor, training for any mounting, and whether the held-out figure holds."""

from itertools import product

import numpy as np

from benchmarks import runner
from benchmarks.datasets import label_of, streams
from benchmarks.runner import spread, table
from spike_core import evaluate, train
from spike_core.recordings.corrections import corrected
from spike_core.study.study import Study

NAMES = ("HAPT", "BorealTC", "DogSurf")
MORE_STREAMS = ("BorealTC wheels", "FrankaContact")
CHANGES = {
    "none": [],
    "gyro x 57.3": ["angular_velocity scale 57.2958"],
    "acceleration x 9.81": ["linear_acceleration scale 9.80665"],
    "acceleration x 0.102": ["linear_acceleration scale 0.101972"],
    "acceleration x dead": ["linear_acceleration.x scale 0"],
    "gyro z dead": ["angular_velocity.z scale 0"],
    "roll 90": ["rotate 90 0 0"],
    "pitch 90": ["rotate 0 90 0"],
    "yaw 90": ["rotate 0 0 90"],
    "roll 180": ["rotate 180 0 0"],
    "yaw 180": ["rotate 0 0 180"],
    "roll 45": ["rotate 45 0 0"],
    "yaw 45": ["rotate 0 0 45"],
    "yaw 20": ["rotate 0 0 20"],
}
BOTH, UNDONE = (
    ["angular_velocity scale 57.2958", "rotate 0 0 90"],
    ["angular_velocity scale 0.0174533", "rotate 0 0 -90"],
)
MOUNTINGS = ("fixed", "any-heading", "any")
TURNS = ("none", "roll 90", "yaw 90", "yaw 45")


def scored(model, test, *corrections):
    for texts in corrections:
        test = [corrected(recording, texts) for recording in test]
    result = evaluate(model, test)
    rows = result.scored
    return {
        "accuracy": result.accuracy,
        "not_ok": float(np.mean(rows["shown"] < 0)),
        "wrong_ok": result.wrong_with_status_ok,
        # What the novelty alone would let through.
        "unchecked": float(np.mean((rows["best"] != rows["truth"]) & (rows["novelty"] <= 1))),
    }


def changed(options, name, seed):
    training, test = streams(name, options)
    model = train(training, {"seed": seed})
    figures = {change: scored(model, test, texts) for change, texts in CHANGES.items()}
    return figures | {"gyro x 57.3 and yaw 90, corrected": scored(model, test, BOTH, UNDONE)}


def mounted(options, name, mounting, seed):
    training, test = streams(name, options)
    model = train(training, {"mounting": mounting, "seed": seed})
    return {turn: scored(model, test, CHANGES[turn]) for turn in TURNS}


def held_out(options, name, seed):
    training, test = streams(name, options)
    estimate = Study(training, {"seed": seed}).estimate()
    accuracy = evaluate(train(training, {"seed": seed}), test).accuracy
    return {"estimate": estimate.accuracy, "margin": estimate.margin, "test": accuracy}


def misfiled(options, seed):
    """Each ice run in turn is filed under snow. Its place among the suspects, or 0 for none."""
    training, places = streams("BorealTC", options)[0], []
    for run in (run for run in training if label_of(run) == "ICE"):
        data = [run.labelled("SNOW") if own is run else own for own in training]
        names = [suspect.recording for suspect in Study(data, {"seed": seed}).mislabelled()]
        places.append(names.index(run.name) + 1 if run.name in names else 0)
    return {"places": places, "sound": len(Study(training, {"seed": seed}).mislabelled())}


def tables(results, names, streamed, seeds):
    def cell(job, *keys):
        """The mean over the seeds."""
        values = [results[(*job, seed)] for seed in seeds]
        for key in keys:
            values = [value[key] for value in values]
        return "too few recordings" if None in values else spread(values)

    for name in names:
        keys = "accuracy", "not_ok", "unchecked", "wrong_ok"
        rows = (
            [change, *(cell((changed, name), change, key) for key in keys)]
            for change in results[changed, name, 0]
        )
        header = ["Change", "Accuracy", "Not OK", "Wrong, by novelty alone", "Wrong and OK"]
        yield table(f"A changed sensor: {name}", header, rows)
    rows = []
    for name, own in product(names, MOUNTINGS):
        job = (changed, name) if own == "fixed" else (mounted, name, own)
        rows.append([name, own, *(cell(job, turn, "accuracy") for turn in TURNS)])
    yield table("Mounting", ["Dataset", "mounting", *TURNS], rows)
    rows = (
        [name, *(cell((held_out, name), key) for key in ("estimate", "margin", "test"))]
        for name in streamed
    )
    yield table("The held-out figure", ["Dataset", "Held out", "Margin", "Test"], rows)
    if "BorealTC" in names:
        rows = ([seed, *results[misfiled, seed].values()] for seed in seeds)
        yield table("An ice run under snow", ["Seed", "Places", "Suspects in sound data"], rows)


def main():
    options = runner.parse_options("trust", __doc__)
    streamed = options.only or (NAMES[1:2] if options.quick else (*NAMES, *MORE_STREAMS))
    names, seeds = [name for name in streamed if name in NAMES], range(options.seeds)
    jobs = [(changed, name) for name in names] + [(held_out, name) for name in streamed]
    jobs += [(mounted, name, own) for name in names for own in MOUNTINGS[1:]]
    jobs += [(misfiled,)] * ("BorealTC" in names)
    results = runner.run_jobs([(*job, seed) for job in jobs for seed in seeds], options)
    runner.write_tables(tables(results, names, streamed, seeds), options)


if __name__ == "__main__":
    runner.main(main)
