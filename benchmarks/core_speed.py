"""The core's speed, through the Python API and the command line, on one thread."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.accuracy import minirocket
from benchmarks.datasets import samples_of, segments
from benchmarks.imu_source import imu_stream
from benchmarks.runner import run_peer
from benchmarks.timing import seconds_per_call
from spike_core import Pipeline, load_model, save_model, train
from spike_core.encoders.device import Device
from spike_core.learning.memory import CAPACITY
from spike_core.learning.raster import Clip
from spike_core.neurons.lif import Layers, run_stack
from spike_core.neurons.rmsprop import new_moments, update_layers
from spike_core.neurons.solsa import Traces, step_loss
from spike_core.recordings.bag_writer import write_bag
from spike_core.recordings.channels import numbered
from spike_core.recordings.recording import Recording, Series

DENSITIES = (0.01, 0.05, 0.15, 0.3, 0.6, 1.0)


def timed(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def ticks(options):
    """The 30-100-100-4 network, and a sample through the default model, beside their peers."""
    rng = np.random.default_rng(0)
    layers = Layers.random((30, 100, 100, 4), rng, 0.3, 0.9, 0.9)
    inputs = list((rng.random((100, 1, 30)) < 0.2).astype(np.uint8))
    sizes, params, state, out = (
        layers.sizes,
        layers.params,
        layers.new_state(),
        np.zeros((1, 4), "u1"),
    )
    traces, moments = Traces(layers), new_moments(params)
    counts, no_feedback = np.zeros(4, np.float32), np.empty((0, 0), np.float32)

    def learn(spikes):
        step_loss(spikes, 0, counts, no_feedback, *traces.arrays)
        update_layers(sizes, params, traces.gradient, moments, 1e-3, True)

    recording = imu_stream(options, 100)
    pipeline, samples = Pipeline(train([recording], {})), list(samples_of(recording))
    return run_peer("ticks.py") | {
        "infer": seconds_per_call(
            lambda spikes: run_stack(spikes, sizes, params, state, out), inputs
        ),
        "learn": seconds_per_call(learn, inputs),
        "sample": seconds_per_call(pipeline.step, samples),
        "minute lessons": _teaching(pipeline, recording, 6000),
        "short lessons": _teaching(pipeline, recording, 1000),
    }


def _teaching(pipeline, recording, length):
    """Seconds per sample, with all the solving counted, once the memory is full."""
    parts = zip(recording.intervals, np.split(samples_of(recording), 4), strict=True)
    lessons = [(interval.label, list(np.resize(part, (length, 6)))) for interval, part in parts]

    def teach(lesson):
        pipeline.hold(lesson[0])
        for sample in lesson[1]:
            pipeline.step(sample)
        pipeline.hold("")

    return seconds_per_call(teach, lessons, 8) / length


def lessons(options):
    """Seconds for each of 200 lessons of 10 s on a full memory, until the new model has labelled.

    The lessons are stretches of the recording at random offsets and sizes, with the lead-in of
    six windows that a live lesson has. Half way, one of them brings a new class.
    """
    recording, rng = imu_stream(options, 100), np.random.default_rng(0)
    model, parts = train([recording], {}), np.split(samples_of(recording), 4)
    device, lead_in, seconds = Device(model.frontend), 6 * model.frontend.window, []
    while len(seconds) < 200:
        index = rng.integers(len(parts))
        label, part = recording.intervals[index].label, parts[index]
        if len(seconds) == 100:
            label, part = "new", part[:, ::-1]
        samples = np.resize(np.roll(part, rng.integers(len(part)), axis=0), (lead_in + 1000, 6))
        spikes = device.raster(samples * rng.uniform(0.7, 1.3, 6))
        clip = Clip.of(spikes, segment=False)._replace(first=lead_in)
        full = sum(model.examples().values()) == CAPACITY
        started = time.perf_counter()
        model, _ = model.taught(label, [clip], True)
        network, scores = model.learner.network, np.zeros((1, len(model.classes) + 1), np.float32)
        network.run(spikes[:1], network.new_state(), 0, False, scores)
        if full:
            seconds.append(time.perf_counter() - started)
    return seconds


def training(options, name):
    (recordings, test), peer = segments(name, options), minirocket(options, name, 1)[0]
    pipeline = Pipeline(train(recordings, {}))
    sample = seconds_per_call(pipeline.step, list(np.vstack([samples_of(r) for r in test])[:2000]))
    return {"fit": timed(train, recordings, {}), "sample": sample, "peer": peer}


def density_curve(options):
    """Seconds per tick in a block, for the paper's network on 2,048 lines and for the default."""
    rng, network = np.random.default_rng(0), train([imu_stream(options, 100)], {}).learner.network
    layers, curve = Layers.random((2048, 100, 100, 4), rng, 0.05, 0.9, 0.9), []
    state, pooled = layers.new_state(), network.new_state()
    votes, scores = np.zeros((100, 4), np.uint8), np.zeros((100, 5), np.float32)
    calls = (
        lambda spikes: run_stack(spikes, layers.sizes, layers.params, state, votes),
        lambda spikes: network.run(spikes, pooled, 1000, False, scores),
    )
    for density in DENSITIES:
        block = (rng.random((100, network.shape[0])) < density).astype(np.uint8)
        curve.append([seconds_per_call(call, [block], 0.3) / 100 for call in calls])
    return curve


def at_size(options, channels, neurons, length):
    """On noise: 40 segments of 4 classes."""
    rng = np.random.default_rng(0)
    series = (
        Series.regular(numbered(channels), rng.normal(size=(length, channels)), 100)
        for _ in range(40)
    )
    recordings = [Recording.of_segment("", one, f"class {n % 4}") for n, one in enumerate(series)]
    model = train(recordings, {"neurons": neurons})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "m.spike")
        save_s, load_s, size = (
            timed(save_model, model, path),
            timed(load_model, path),
            path.stat().st_size,
        )
    sample = seconds_per_call(Pipeline(model).step, list(samples_of(recordings[0])), 0.3)
    return [
        timed(train, recordings, {"neurons": neurons}),
        sample * 1e6,
        save_s * 1e3,
        load_s * 1e3,
        size / 1e6,
    ]


def commands(options):
    """Seconds and peak megabytes of whole commands, on Imu bags of 7 and 67 minutes."""
    recording, results = imu_stream(options, 100), {}
    with tempfile.TemporaryDirectory() as folder:
        save_model(train([recording], {}), model := Path(folder, "m.spike"))
        runs = {"`spike --help`": ["--help"]}
        for repeats in (10, 100):
            series = Series.regular(
                recording.channels, np.tile(samples_of(recording), (repeats, 1)), 100
            )
            write_bag([Recording("", (series,))], bag := Path(folder, str(repeats)))
            for command in (["inspect"], ["encode"], ["classify", model]):
                runs[f"`spike {command[0]}`, {len(series.samples):,} messages"] = [*command, bag]
        for name, arguments in runs.items():
            started, peak = time.perf_counter(), 0
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(["spike", *arguments], **quiet) as process:
                while process.poll() is None:
                    peak = max(peak, psutil.Process(process.pid).memory_info().rss)
                    time.sleep(0.01)
            assert process.returncode == 0, name
            results[name] = time.perf_counter() - started, peak / 1e6
    return results
