"""Weight updates that leave each neuron's mean drive as it was.

Spikes are never negative, so a plain update moves all of a neuron's weights the same way. That
raises or lowers its drive for every input alike, and drowns what tells the classes apart. So the
gradient is taken for the inputs less their mean rates, the centres, and the bias makes up for the
change: b -= centres . dW
"""

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.jit import kernel
from spike_core.neurons.lif import Layers
from spike_core.neurons.rmsprop import update_layers


def new_centres(layers: Layers) -> Array:
    """One for each input of each layer, in order."""
    return np.zeros(layers.sizes[:-1].sum(), f32)


@kernel
def add_to_biases(sizes: Array, params: Array, centres: Array, sign: np.float32) -> None:
    """b += sign W^T centres, in every layer."""
    start, first = 0, 0
    for layer in range(len(sizes) - 1):
        inputs, width = sizes[layer], sizes[layer + 1]
        bias = params[start + inputs * width :]
        for i in range(inputs):
            row, centre = params[start + i * width :], sign * centres[first + i]
            for j in range(width):
                bias[j] += centre * row[j]
        start += (inputs + 1) * width + 2
        first += inputs


def update_centred(
    layers: Layers, gradient: Array, moments: Array, centres: Array, rate: float, filters: bool
) -> None:
    """`update_layers`, for a gradient that was taken about `centres`."""
    add_to_biases(layers.sizes, layers.params, centres, f32(1))
    update_layers(layers.sizes, layers.params, gradient, moments, rate, filters)
    add_to_biases(layers.sizes, layers.params, centres, f32(-1))
