"""Speed, beside each peer in the same run. The parts are `core`, `sizes` and `nodes`."""

import shutil

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import core_speed, runner
from benchmarks.datasets import SEVEN
from benchmarks.runner import table

SIZES = [
    (6, 768, 200),
    (3, 768, 200),
    (30, 768, 200),
    (300, 768, 200),
    (6, 64, 200),
    (6, 2048, 200),
    (6, 8192, 200),
    (6, 768, 2000),
    (6, 768, 20_000),
]
HEADER = ["Work", "Ours", "Peer", "Times better"]


def compared(work, ours, peer, name, unit="µs"):
    scale = {"µs": 1e6, "s": 1}[unit]
    return [
        work,
        f"{ours * scale:.3g} {unit}",
        f"{name}: {float(f'{peer * scale:.3g}'):,g} {unit}",
        f"{peer / ours:,.1f}",
    ]


def core(options):
    names = SEVEN[:2] if options.quick else SEVEN
    jobs = [
        (core_speed.ticks,),
        (core_speed.density_curve,),
        (core_speed.lessons,),
        *((core_speed.training, name) for name in names),
    ]
    ticks, curve, lessons, *fits = runner.run_jobs(jobs, options).values()
    rows, reservoir = [], ticks["ReservoirPy"]
    for key, work in (
        ("infer", "A tick of 30-100-100-4"),
        ("learn", "The same, learning and updating"),
    ):
        name, peer = min(ticks["networks"].items(), key=lambda item, key=key: item[1][key])
        rows.append(compared(work, ticks[key], peer[key], name))
    nearest = min(fits, key=lambda fit: fit["peer"]["label_s"] / fit["sample"])
    rows += [
        compared(
            "A sample through `Pipeline.step`", ticks["sample"], reservoir["infer"], "ReservoirPy"
        ),
        compared(
            "The same, in lessons of a minute",
            ticks["minute lessons"],
            reservoir["learn"],
            "ReservoirPy",
        ),
        compared(
            "The same, in lessons of 10 s",
            ticks["short lessons"],
            reservoir["learn"],
            "ReservoirPy",
        ),
        compared(
            "A fresh label, mean of the datasets",
            np.mean([f["sample"] for f in fits]),
            np.mean([f["peer"]["label_s"] for f in fits]),
            "MiniRocket",
        ),
        compared(
            "The same, where we lead least",
            nearest["sample"],
            nearest["peer"]["label_s"],
            "MiniRocket",
        ),
        compared(
            f"Training on {len(names)} datasets",
            sum(f["fit"] for f in fits),
            sum(f["peer"]["fit_s"] for f in fits),
            "MiniRocket",
            "s",
        ),
    ]
    yield table("The core", HEADER, rows)
    yield table(
        "Milliseconds until a lesson of 10 s is in force, with a full memory",
        ["Median", "95th percentile", "Slowest"],
        [[f"{1e3 * seconds:.1f}" for seconds in np.quantile(lessons, [0.5, 0.95, 1])]],
    )
    networks = zip(("2048-100-100-4", "Default"), np.transpose(curve), strict=True)
    rows = [[name, *(f"{x * 1e6:.2f}" for x in seconds)] for name, seconds in networks]
    yield table(
        "Microseconds per tick, by spike density",
        ["Network", *(f"{d:.0%}" for d in core_speed.DENSITIES)],
        rows,
    )


def sizes(options):
    chosen = SIZES[:2] if options.quick else SIZES
    commands, *runs = runner.run_jobs(
        [(core_speed.commands,), *((core_speed.at_size, *s) for s in chosen)], options
    ).values()
    header = [
        "Channels",
        "Neurons",
        "Ticks per segment",
        "Train (s)",
        "Sample (µs)",
        "Save (ms)",
        "Load (ms)",
        "Model (MB)",
    ]
    yield table(
        "Sizes",
        header,
        [[*size, *(f"{x:.3g}" for x in run)] for size, run in zip(chosen, runs, strict=True)],
    )
    yield table(
        "Commands",
        ["Command", "Seconds", "Peak MB"],
        [[name, f"{s:.2f}", f"{mb:.0f}"] for name, (s, mb) in commands.items()],
    )


def nodes(options):
    from benchmarks.node_speed import at_1_khz, highest_rate, hour_of_learning, start_up

    jobs = [
        (job, system) for job in (at_1_khz, highest_rate, start_up) for system in ("ours", "stock")
    ]
    ours, stock, our_rate, stock_rate, our_start, stock_start, memory = runner.run_jobs(
        [*jobs, (hour_of_learning,)], options
    ).values()
    works = {
        "cpu": "CPU per message at 1 kHz, both nodes",
        "median": "Latency, median",
        "p99": "Latency, p99",
    }
    rows = [compared(work, ours[key], stock[key], "stock") for key, work in works.items()]
    rows += [
        [
            "Highest rate with no loss",
            f"{our_rate:,.0f} Hz",
            f"stock: {stock_rate:,.0f} Hz",
            f"{our_rate / stock_rate:.1f}",
        ],
        compared("Start to first label", our_start, stock_start, "stock", "s"),
        ["Idle CPU, both nodes", f"{ours['idle']:.1%}", f"stock: {stock['idle']:.1%}", ""],
    ]
    yield table("The nodes", HEADER, rows)
    rows = [
        [name, *(f"{x:.0f}" for x in own)]
        for name, own in zip(("Encoder", "Classifier"), np.transpose(memory), strict=True)
    ]
    yield table(
        "Megabytes while learning", ["Minutes of data", *range(10, 10 * len(memory) + 1, 10)], rows
    )


def main():
    options = runner.parse_options("bench", __doc__)
    options.jobs = 1
    shutil.rmtree(options.out / "runs", ignore_errors=True)  # a ratio holds only within one run
    parts = [
        part for part in (core, sizes, nodes) if part.__name__ in (options.only or [part.__name__])
    ]
    with threadpool_limits(1):
        runner.write_tables([text for part in parts for text in part(options)], options)


if __name__ == "__main__":
    runner.main(main)
