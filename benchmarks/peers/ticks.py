"""Seconds per tick of 30-100-100-4 in the torch libraries, and per sample in ReservoirPy."""

import json
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import snntorch
import torch
from norse.torch.functional.lif import LIFFeedForwardState, LIFParameters, lif_feed_forward_step
from reservoirpy.nodes import RLS, Reservoir
from spikingjelly.activation_based.neuron import LIFNode

sys.path.insert(0, str(Path(__file__).parents[1]))
from timing import seconds_per_call

SIZES = (30, 100, 100, 4)


def snntorch_neurons(size):
    neuron = snntorch.Synaptic(alpha=0.9, beta=0.5)
    state = [torch.zeros(1, size), torch.zeros(1, size)]

    def step(current):
        spikes, *after = neuron(current, *state)
        state[:] = map(torch.Tensor.detach, after) if torch.is_grad_enabled() else after
        return spikes

    return step


def spikingjelly_neurons(size):
    """With no synapse filter, which is less work than ours."""
    neuron = LIFNode(tau=2.0)

    def step(current):
        if neuron.training != torch.is_grad_enabled():
            neuron.train(torch.is_grad_enabled())
        spikes = neuron(current)
        if neuron.training:
            neuron.v = neuron.v.detach()
        return spikes

    return step


def norse_neurons(size):
    parameters = LIFParameters()
    state = [LIFFeedForwardState(torch.zeros(1, size), torch.zeros(1, size))]

    def step(current):
        spikes, after = lif_feed_forward_step(current, state[0], parameters)
        learning = torch.is_grad_enabled()
        state[0] = LIFFeedForwardState(after.v.detach(), after.i.detach()) if learning else after
        return spikes

    return step


def time_network(neurons):
    linears = [torch.nn.Linear(a, b, bias=False) for a, b in pairwise(SIZES)]
    optimizer = torch.optim.SGD([linear.weight for linear in linears], 1e-3)
    layers = [(linear, neurons(linear.out_features)) for linear in linears]
    ticks, target = (torch.rand(100, 1, SIZES[0]) < 0.2).float().unbind(), torch.eye(1, SIZES[-1])

    def infer(spikes):
        for linear, neuron in layers:
            spikes = neuron(linear(spikes))
        return spikes

    def learn(spikes):
        optimizer.zero_grad()
        (infer(spikes) - target).square().sum().backward()
        optimizer.step()

    with torch.no_grad():
        inferring = seconds_per_call(infer, ticks)
    return {"infer": inferring, "learn": seconds_per_call(learn, ticks)}


def time_reservoir():
    reservoir, readout, target = Reservoir(200, seed=0), RLS(), np.eye(4)[0]
    samples = list(np.random.default_rng(0).normal(size=(200, 6)))
    readout.partial_fit(reservoir.run(np.array(samples)), np.tile(target, (200, 1)))

    def learn(sample):
        # Its own inner step, which leaves out the checks of `partial_fit`.
        readout._learning_step(reservoir.step(sample), target)

    infer = seconds_per_call(lambda sample: readout.step(reservoir.step(sample)), samples)
    return {"infer": infer, "learn": seconds_per_call(learn, samples)}


torch.set_num_threads(1)
libraries = {
    "snnTorch": snntorch_neurons,
    "SpikingJelly": spikingjelly_neurons,
    "Norse": norse_neurons,
}
networks = {name: time_network(neurons) for name, neurons in libraries.items()}
print(json.dumps({"networks": networks, "ReservoirPy": time_reservoir()}))
