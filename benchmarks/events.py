"""Events and alarms, beside a threshold, the Mahalanobis distance and PyOD's detectors."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from benchmarks import detectors, runner, simulated
from benchmarks.datasets import flights, label_of, samples_of, streams, transitions
from benchmarks.detectors import events_of, scored
from benchmarks.runner import spread, table
from benchmarks.simulated import period_of
from spike_core import Pipeline, SpikeError, train
from spike_core.base.settings import LabelSettings
from spike_core.recordings.recording import SECOND
from spike_core.runtime import offline
from spike_core.runtime.classifier import Classifier

TERRAINS = ("ASPHALT", "FLOORING", "ICE", "SANDY_LOAM", "SNOW")
BUMPY, FAULTS = ("BorealTC", "DogSurf"), ("doubled", "tone")
LESSONS, LABEL_S, CLIP_S = 10, 3, 60
LATE_LABEL_NS = SECOND // 2  # ALFA's faults may start this long before their labels


def reports_of(model, recordings):
    def events(recording):
        blocks = offline.watch(model, [recording], Classifier(model, LabelSettings()))
        return [event for _, _, own in blocks for event in own]

    return [events(recording) for recording in recordings]


def data_of(options, task, seed=0):
    """Training data, test data, and the channels that a plain threshold would watch."""
    if task == "ALFA":
        return *flights(options), slice(None)
    if task == "HAPT":
        return *transitions(options), slice(0, 3)
    training, test = streams("BorealTC" if task in TERRAINS else task, options)
    if task == "FrankaContact":
        return training, test, [n for n, c in enumerate(test[0].channels) if "tau_ext" in c]
    channels, rng = simulated.accelerations(test[0]), np.random.default_rng(0)
    if task in BUMPY:
        size = simulated.vibration(training)
        bumpy = [simulated.with_bumps(recording, size, 20, rng) for recording in test]
        return lesson_clips(training, size, seed), bumpy, channels
    training, test = (
        [replace(r, intervals=()) for r in rs if label_of(r) == task] for rs in (training, test)
    )
    long = [r for r in test if len(samples_of(r)) > 2500]
    faulty = [simulated.with_fault(long[n % len(long)], k, rng) for k in FAULTS for n in range(20)]
    return training, test + faulty, channels


def lesson_clips(training, size, seed):
    """Pieces from all over the training runs, with one bump each."""
    rng, rate = np.random.default_rng(seed), round(SECOND / period_of(training[0]))
    runs = sorted((r for r in training if len(samples_of(r)) > CLIP_S * rate), key=label_of)
    clips = []
    for lesson in range(LESSONS):
        run = runs[int((lesson + rng.random()) * len(runs) / LESSONS)]
        first = rng.integers(len(samples_of(run)) - CLIP_S * rate)
        piece = simulated.changed(run, samples_of(run)[first:][: CLIP_S * rate], [])
        clips.append(simulated.with_bumps(piece, size, CLIP_S - 10, rng))
    return clips


def taught_live(clips, seed, with_background):
    """From a cold start. Each label is the last 3 s, given 0.5 to 2.3 s after its bump."""
    rng, period = np.random.default_rng(seed), period_of(clips[0])
    rate, first = SECOND / period, clips[0]
    calibration = samples_of(first)[: round(5 * rate)]
    pipeline = Pipeline.untrained(calibration, rate, first.channels, events=True, seed=seed)
    for clip in clips:
        pipeline.reset()
        pipeline.feed(
            samples_of(clip)[
                : round(clip.intervals[0].end_ns / period + rng.uniform(0.5, 2.3) * rate)
            ]
        )
        with suppress(SpikeError):  # a refused lesson is one less
            pipeline.teach("bump", last_s=LABEL_S)
    for clip in clips if with_background else ():
        pipeline.reset()
        pipeline.hold("none")
        pipeline.feed(samples_of(clip)[: round(30 * rate)])
        pipeline.hold("")
    return pipeline.model


def figures(task, test, reports):
    if task == "ALFA":
        return flight_figures(test, reports)
    scores = scored(test, reports)
    delays = np.array([outcome.delay_s for outcome in scores.of_kind("found")])
    wrong, hours = scores.of_kind("false") + scores.of_kind("repeated"), scores.background_s / 3600
    count = len(delays) + len(scores.of_kind("missed"))
    if task == "HAPT":  # only in labelled time, as the rest holds changes of posture too
        wrong = [o for o in wrong if test[o.recording].truth_at(o.stamp_ns, 0, False)]
        hours = sum(end - start for r in test for start, end, _ in r.intervals) / SECOND / 3600
    if task in TERRAINS:
        sound = [n for n, recording in enumerate(test) if not recording.intervals]
        own = scored([test[n] for n in sound], [reports[n] for n in sound])
        soon = {
            k: sum(0 <= o.delay_s <= 3 for o in scores.of_kind("found", k)) / 20 for k in FAULTS
        }
        return soon | {"wrong": len(own.of_kind("false")), "hours": own.background_s / 3600}
    return {
        "found": len(delays),
        "share": len(delays) / count,
        "soon": np.count_nonzero((delays >= 0) & (delays <= 0.1)) / count,
        "wrong": len(wrong),
        "per_hour": len(wrong) / hours,
        "delay_s": float(np.median(delays)) if len(delays) else float("nan"),
    }


def flight_figures(test, reports):
    """A flight is right if its first alarm follows its fault, or if it has neither."""
    right, early, delays = 0, 0, []
    for flight, alarms in zip(test, reports, strict=True):
        onset_ns = min((fault.start_ns for fault in events_of(flight)), default=np.inf)
        if alarms and alarms[0].stamp_ns < onset_ns - LATE_LABEL_NS:
            early += 1
        elif alarms:
            delays.append((alarms[0].stamp_ns - onset_ns) / SECOND)
        else:
            right += onset_ns == np.inf
    delay_s = float(np.mean(delays)) if delays else float("nan")
    return {"found": right + len(delays), "wrong": early, "delay_s": delay_s}


def ours(options, task, way, seed):
    training, test, _ = data_of(options, task, seed)
    if way == "trained":
        alarm = task == "ALFA" or task in TERRAINS
        model = train(training, {"seed": seed, "events": not alarm}, normal=alarm)
    else:
        model = taught_live(training, seed, way == "taught with background")
    return figures(task, test, reports_of(model, test))


def peers(options, task):
    """For events they get exact labels, and the smoothing and level that do best in training.

    For alarms, they smooth over a second, and their level is the highest score in training.
    """
    training, test, channels = data_of(options, task)
    both, rate = training + test, SECOND / period_of(test[0])
    alarm = task == "ALFA" or task in TERRAINS
    lengths = [end - start for r in training for start, end, _ in events_of(r)]
    length = rate if alarm else np.median(lengths) * rate / SECOND
    rest = round(2 * rate if alarm else max(length / 5, 8))
    spans = (
        [round(rate)] if alarm else sorted({max(1, round(length / n)) for n in (1.5, 3, 10, 100)})
    )
    choices = {
        "threshold": [detectors.threshold(both, channels, ticks) for ticks in spans],
        "Mahalanobis": [detectors.mahalanobis(training, both, ticks) for ticks in spans],
    }
    pyod = detectors.pyod(training, both, round(2 * rate) if alarm else max(round(length / 3), 4))
    results = {}
    for name, own in (choices | {f"PyOD {name}": [x] for name, x in pyod.items()}).items():
        if alarm:
            seen = np.concatenate([x[rest:] for x in own[0][: len(training)]])
            scores, level, usual = own[0], seen.max(), np.median(seen)
        else:
            rules = [detectors.best_rule(training, x[: len(training)], rest) for x in own]
            best = max(range(len(own)), key=lambda n: rules[n][0])
            scores, (_, level, usual) = own[best], rules[best]
        pairs = zip(test, scores[len(training) :], strict=True)
        results[name] = figures(
            task, test, [detectors.reported(*x, level, usual, rest) for x in pairs]
        )
    return results


def main():
    options = runner.parse_options("events", __doc__)
    tasks = options.only or ("FrankaContact", "HAPT", *BUMPY, "ALFA", *TERRAINS)
    seeds = range(options.seeds)
    ways = {
        t: ("taught", "taught with background", "trained")[2 * (t not in BUMPY) :] for t in tasks
    }
    jobs = [(ours, task, way, seed) for task in tasks for way in ways[task] for seed in seeds]
    runs = runner.run_jobs(jobs + [(peers, task) for task in tasks], options)
    whole, share, fine = (1, 1), (100, 1), (1, 3)
    columns = {
        "FrankaContact": {"found": whole, "wrong": whole, "delay_s": fine},
        "HAPT": {"share": share, "per_hour": whole, "delay_s": whole},
        "ALFA": {"found": whole, "wrong": whole, "delay_s": whole},
    }
    columns |= {task: {"soon": share, "share": share, "per_hour": whole} for task in BUMPY}
    columns |= {
        task: {"doubled": share, "tone": share, "wrong": whole, "hours": fine} for task in TERRAINS
    }
    tables = []
    for task in tasks:
        results = {way: [runs[ours, task, way, seed] for seed in seeds] for way in ways[task]}
        results |= {name: [own] for name, own in runs[peers, task].items()}
        rows = [
            [name, *(spread([x[key] for x in own], *form) for key, form in columns[task].items())]
            for name, own in results.items()
        ]
        tables.append(table(task, ["", *columns[task]], rows))
    runner.write_tables(tables, options)


if __name__ == "__main__":
    runner.main(main)
