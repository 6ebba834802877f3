import tracemalloc

import numpy as np
import pytest
import torch

from spike_core.base.settings import NetworkSettings
from spike_core.baselines.snn import SpikingNetwork
from spike_core.learning.sequence import learn_sequence, new_schedule
from spike_core.neurons.lif import Layers
from spike_core.neurons.rmsprop import new_moments
from spike_core.neurons.solsa import Traces, given_signal, step_loss

NO_FEEDBACK = np.empty((0, 0), np.float32)


def case(sizes, seed, ticks=25):
    rng = np.random.default_rng(seed)
    layers = Layers.random(sizes, rng, 1.2, 0.6, 0.7)
    spikes = (rng.random((ticks, sizes[0])) < 0.4).astype(np.uint8)
    return layers, spikes, SpikingNetwork(layers).layers, torch.tensor(spikes[None]).float()


def solsa(layers, spikes, target, feedback=NO_FEEDBACK):
    traces = Traces(layers)
    step_loss(spikes, target, np.zeros(layers.sizes[-1], np.float32), feedback, *traces.arrays)
    return layers.views(traces.gradient)


def error(outputs, target):
    return (outputs - torch.eye(outputs.shape[2])[target]).square().sum() / 2


def assert_agree(gradient, layer):
    weights, _, filters = gradient
    assert layer.weight.grad.abs().max() > 1e-3
    np.testing.assert_allclose(weights, layer.weight.grad, rtol=2e-3, atol=1e-4)
    np.testing.assert_allclose(filters, [layer.alpha.grad, layer.beta.grad], rtol=2e-3, atol=1e-3)


def test_the_gradient_follows_a_trace_worked_out_on_paper():
    layers = Layers.zeros([1, 1])
    layers.params[:] = 0.5, 0, 0, 1
    # V = 0.5, 0.75, and never a spike, so the error is -1 at both ticks.
    # slope = 0.7979 exp(-2 (V - 1)^2) = 0.4839, 0.7041;  e = 1, (0.5 - 0.5 * 0.4839) + 1 = 1.2580
    (gradient,) = solsa(layers, np.ones((2, 1), np.uint8), 0)
    assert gradient[0].item() == pytest.approx(-(0.4839 + 0.7041 * 1.2580), abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_last_layer_gets_the_gradient_of_bptt(seed):
    layers, spikes, module, inputs = case([7, 9, 8, 3], seed)
    error(module(inputs), 1).backward()
    assert_agree(solsa(layers, spikes, 1)[-1], module[-1])


@pytest.mark.parametrize("depth", [0, 1])
def test_a_hidden_layer_gets_it_but_for_paths_through_time_above(depth):
    layers, spikes, module, signal = case([7, 9, 8, 3], 4)
    for index, layer in enumerate(module):
        signal = layer(signal, through_time=index <= depth)
    error(signal, 2).backward()
    assert_agree(solsa(layers, spikes, 2)[depth], module[depth])


def test_feedback_gives_an_encoder_the_gradient_of_a_first_layer():
    layers, spikes, module, inputs = case([7, 9, 3], 5)
    encoded = module[0](inputs)
    error(module[1](encoded, through_time=False), 0).backward()
    cut = 8 * 9 + 2
    encoder = Layers(layers.sizes[:2], layers.params[:cut])
    feedback, traces = np.zeros((25, 9), np.float32), Traces(encoder)
    network = Layers(layers.sizes[1:], layers.params[cut:])
    solsa(network, encoded[0].detach().numpy().astype(np.uint8), 0, feedback)
    given_signal(spikes.astype(np.float32), feedback, *traces.arrays)
    assert_agree(encoder.views(traces.gradient)[0], module[0])


def test_memory_does_not_depend_on_the_length_of_the_sequence():
    def peak(ticks):
        layers, spikes, _, _ = case([30, 100, 100, 4], 0, ticks)
        moments = new_moments(layers.params)
        tracemalloc.start()
        learn_sequence(layers, moments, new_schedule(), spikes, 0, 1e-3, NetworkSettings())
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)
    assert 100_000 < peak(20_000) < peak(100) + 1000
