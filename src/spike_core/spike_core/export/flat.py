"""Either kind of network, in the one shape that the chip runs. It is still in floats.

lines -+-> pooling -> square root -+-> one linear map -> logits
       +-> LIF layers -> pooling --+
"""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.learning.learner import Learner
from spike_core.learning.pooled import PooledLearner
from spike_core.network.layered import LayeredNetwork
from spike_core.neurons.lif import Layer


class FlatLayer(NamedTuple):
    """I[t] = alpha I[t-1] + U[t] W + bias"""

    weights: Array  # [input, neuron]
    bias: Array
    alpha: Array  # for each neuron

    @classmethod
    def of(cls, side_by_side: list[Layer]) -> "FlatLayer":
        return cls(
            weights=np.hstack([layer.filters[1] * layer.weights for layer in side_by_side]),
            bias=np.hstack([layer.filters[1] * layer.bias for layer in side_by_side]),
            alpha=np.hstack([np.full(len(layer.bias), layer.filters[0]) for layer in side_by_side]),
        )


class Flat(NamedTuple):
    """The pooled lines are `roots` of the encoder's, and then the last layer's neurons."""

    layers: list[FlatLayer]
    roots: int
    ordered: bool  # see `Pooling`
    leaks: Array  # [pool, pooled line]
    usual: Array  # [pool, pooled line]: a typical value of what the weights multiply
    weights: Array  # [pool, pooled line, class]
    bias: Array


def flattened(learner: Learner) -> Flat:
    if isinstance(learner, PooledLearner):
        return _of_pooled(learner)
    network = learner.network
    assert isinstance(network, LayeredNetwork)
    classes = network.shape[1]
    return Flat(
        layers=[FlatLayer.of([layer]) for layer in network.layers.views()],
        roots=0,
        ordered=False,
        leaks=np.full((1, classes), network.leak),
        usual=np.zeros((1, classes)),
        weights=network.sharpness * np.eye(classes)[None],
        bias=np.zeros(classes),
    )


def _of_pooled(learner: PooledLearner) -> Flat:
    network = learner.network
    readout, head, pooling = network.readout, network.head, network.pooling
    gains = head.readout_gain * readout.sharpness * readout.gains.astype(float)
    direct = (readout.weights * readout.scaling.scale).T * gains
    bias = gains * readout.bias - readout.scaling.mean @ direct + head.gain * head.bias

    has_hidden = bool(head.gain and network.hidden.neurons and len(bias) > 1)

    def by_pool(own: Array, hidden: Array) -> Array:
        own = own.reshape(pooling.pools, pooling.lines, *own.shape[1:])
        if not has_hidden:
            return own
        return np.hstack([own, hidden.reshape(pooling.pools, -1, *hidden.shape[1:])])

    groups = [group.views()[0] for group in network.hidden.groups]
    return Flat(
        layers=[FlatLayer.of(groups)] if has_hidden else [],
        roots=pooling.lines,
        ordered=pooling.ordered,
        leaks=by_pool(pooling.leaks, head.pooling.leaks),
        usual=by_pool(readout.scaling.mean, learner.practice.usual_rates),
        weights=by_pool(direct, head.gain * head.weights.T.astype(float)),
        bias=bias,
    )
