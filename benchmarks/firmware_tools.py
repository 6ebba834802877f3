"""Building an exported folder, and running it on this computer or under QEMU. Tests use it too."""

import shutil
import subprocess

import numpy as np

from spike_core.export import frames
from spike_core.export.folder import write_folder

TOOLS = ("arm-none-eabi-gcc", "qemu-system-arm")
MISSING = [tool for tool in TOOLS if not shutil.which(tool)]
HOW_TO_INSTALL = "apt-get install --no-install-recommends gcc-arm-none-eabi qemu-system-arm"
RECORDING_ADDRESS, MOST_COUNTS = 0x21000000, 2**22 - 1  # where board.c looks, and its room
# The board's clock then counts instructions, and skips the time that the chip sleeps.
UNPACED = ("-icount", "shift=0,sleep=off")


def write_sources(exported, folder, name="spike"):
    write_folder(folder, {path: text.encode() for path, text in exported.sources(name).items()})


def build(exported, folder, *make_arguments):
    write_sources(exported, folder)
    run(["make", "-C", folder, *make_arguments])
    return folder


def run(command, given=b"", limit_s=120):
    """Its output. Anything on its standard error, such as a warning, is a failure."""
    done = subprocess.run(command, input=given, capture_output=True, timeout=limit_s)
    if done.returncode or done.stderr:
        raise RuntimeError(f"{command[0]}: status {done.returncode}: {done.stderr.decode()}")
    return done.stdout


def as_lines(samples):
    return "".join(",".join(map(repr, row)) + "\n" for row in samples.tolist()).encode()


def on_host(folder, samples, *options):
    return run([folder / "host", *options], as_lines(samples))


def frame_by_frame(data):
    """What the chip writes at the end of each frame of spikes, with any hello that comes first."""
    writes, pending = [], b""
    for piece in data.split(frames.END)[:-1]:
        pending += piece + frames.END
        if piece and not frames.read_hello(frames.unstuffed(piece)):
            writes.append(pending)
            pending = b""
    return writes


def counts_of(exported, samples):
    return exported.link.frontend.encoder.inputs.counts(samples)


def qemu_command(program, counts, *options):
    """The counts are put beside the program, as the board's sensor."""
    if counts.size > MOST_COUNTS:
        raise ValueError("the recording does not fit the board's memory")
    recording = program.with_suffix(".counts")
    np.append(len(counts), counts).astype("<i4").tofile(recording)
    file = str(recording).replace(",", ",,")
    return [
        *("qemu-system-arm", "-machine", "mps2-an386", "-nic", "none"),
        *("-display", "none", "-monitor", "none", "-no-reboot", "-kernel", program),
        *("-device", f"loader,file={file},addr={RECORDING_ADDRESS},force-raw=on", *options),
    ]


def instructions(times):
    """Between each two of a row's readings of the board's clock, which counts 40 instructions."""
    return 40 * np.diff(times, axis=1).astype(float)


def on_board(program, counts, limit_s=300):
    """All that the program sends on its UART."""
    uart = program.with_suffix(".uart")
    command = qemu_command(program, counts, *UNPACED, "-serial", f"file:{uart}")
    subprocess.run(command, check=True, capture_output=True, timeout=limit_s)
    return uart.read_bytes()
