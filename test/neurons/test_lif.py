import numpy as np
import pytest

from spike_core.neurons.lif import CURRENT, VOLTAGE, Layers, run_stack
from spike_core.neurons.rmsprop import descend, new_moments, update_layers


def one_neuron(weight, alpha, beta):
    layers = Layers.zeros([1, 1])
    layers.params[:] = weight, 0, alpha, beta
    return layers


def test_a_neuron_follows_a_trace_worked_out_on_paper():
    layers, out = one_neuron(0.8, 0.5, 1), np.zeros((1, 1), np.uint8)
    state, trace = layers.new_state(), []
    for spike in (1, 1, 0, 0):
        run_stack(np.array([[spike]], np.uint8), layers.sizes, layers.params, state, out)
        trace.append([state[CURRENT, 0], state[VOLTAGE, 0], out[0, 0]])
    # V: 0.8;  0.4 + 1.2 fires;  0.8 + 0.6 - 0.5;  0.45 + 0.3
    expected = [[0.8, 0.8, 0], [1.2, 1.6, 1], [0.6, 0.9, 0], [0.3, 0.75, 0]]
    np.testing.assert_allclose(trace, expected, atol=1e-6)


def test_a_spike_passes_through_every_layer_within_its_tick():
    layers = Layers.zeros([1, 1, 1])
    layers.params[:] = [1.1, 0, 0, 1] * 2
    out = np.zeros((3, 1), np.uint8)
    run_stack(
        np.array([[0], [1], [0]], np.uint8), layers.sizes, layers.params, layers.new_state(), out
    )
    assert out.ravel().tolist() == [0, 1, 0]


def test_the_first_update_moves_each_weight_by_the_rate():
    params = np.zeros(2, np.float32)
    gradient = np.array([3, -0.01], np.float32)
    descend(params, gradient, new_moments(params), 0.1)
    assert params == pytest.approx([-0.1, 0.1], rel=1e-3)
    assert not gradient.any()


@pytest.mark.parametrize(("learn", "filters"), [(True, [0.995, 0.01]), (False, [0.9, 0.05])])
def test_filters_stay_stable_or_fixed(learn, filters):
    layers, gradient = one_neuron(1, 0.9, 0.05), np.array([0, 0, -1, 1], np.float32)
    update_layers(layers.sizes, layers.params, gradient, new_moments(layers.params), 0.5, learn)
    assert layers.params[2:] == pytest.approx(filters)
