"""Print the bytes by which learning one sequence raises this process's peak memory."""

import re
import sys
from pathlib import Path

import numpy as np

from spike_core.base.settings import NetworkSettings
from spike_core.baselines.bptt import unrolled_gradient
from spike_core.learning.sequence import learn_sequence, new_schedule
from spike_core.neurons.centring import new_centres
from spike_core.neurons.lif import Layers
from spike_core.neurons.rmsprop import new_moments


def solsa(layers, spikes):
    moments = new_moments(layers.params)
    learn_sequence(layers, moments, new_schedule(), spikes, 0, 1e-3, NetworkSettings())


def bptt(layers, spikes):
    unrolled_gradient(layers, spikes, 0, new_centres(layers))


def peak():
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


if __name__ == "__main__":
    learn, rng = (
        {"solsa": solsa, "bptt": bptt}[sys.argv[1]],
        np.random.default_rng(int(sys.argv[3])),
    )
    network = Layers.random((30, 100, 100, 4), rng, 0.3, 0.9, 0.9)
    sequence = (rng.random((int(sys.argv[2]), 30)) < 0.2).view(np.uint8)
    learn(network, sequence[:4])  # loads the code
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak()
    learn(network, sequence)
    print(peak() - before)
