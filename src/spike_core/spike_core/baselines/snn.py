"""The spiking network in torch: for checking the gradients, and for torch users."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from spike_core.learning.model import Model
from spike_core.network.layered import LayeredNetwork
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import segment_weights
from spike_core.neurons.lif import LEAK, RESET, Layers
from spike_core.neurons.solsa import SIGMA


class Spike(torch.autograd.Function):
    """A step forwards, and the normal density backwards."""

    @staticmethod
    def forward(ctx: Any, distance: Tensor) -> Tensor:
        ctx.save_for_backward(distance)
        return (distance > 0).to(distance.dtype)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        (distance,) = ctx.saved_tensors
        density = torch.exp(-(distance**2) / (2 * SIGMA**2)) / (SIGMA * math.sqrt(2 * math.pi))
        return gradients[0] * density


class LifLayer(nn.Module):
    bias: Tensor

    def __init__(self, weights: Any, bias: Any, filters: Sequence[float]) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.tensor(weights))  # [input, neuron]
        self.alpha, self.beta = (nn.Parameter(torch.tensor(float(value))) for value in filters)
        self.register_buffer("bias", torch.tensor(bias))

    def forward(self, inputs: Tensor, through_time: bool = True) -> Tensor:
        """[batch, tick, input] to spikes[batch, tick, neuron].

        Without `through_time`, no gradient passes from one tick to an earlier one.
        """
        drives = self.beta * (inputs @ self.weight + self.bias)
        current = voltage = spike = torch.zeros_like(drives[:, 0])
        spikes = []
        for drive in drives.unbind(1):
            if not through_time:
                current, voltage, spike = current.detach(), voltage.detach(), spike.detach()
            current = self.alpha * current + drive
            voltage = float(LEAK) * voltage + current - float(RESET) * spike
            spike = Spike.apply(voltage - 1)  # type: ignore[no-untyped-call]
            spikes.append(spike)
        return torch.stack(spikes, 1)


class SpikingNetwork(nn.Module):
    """From a segment's spikes[batch, tick, neuron] to logits[batch, class]."""

    def __init__(self, layers: Layers, sharpness: float = 1.0) -> None:
        super().__init__()
        self.layers = nn.Sequential(*(LifLayer(w, b, f.tolist()) for w, b, f in layers.views()))
        self.sharpness = sharpness

    def forward(self, spikes: Tensor) -> Tensor:
        return torch.as_tensor(self.sharpness * self.layers(spikes).mean(1))


class PooledSpikingNetwork(nn.Module):
    """The same, for the default network. Its `layers` are the hidden layer's groups."""

    mean: Tensor
    scale: Tensor
    gains: Tensor

    def __init__(self, network: PooledNetwork) -> None:
        super().__init__()
        readout, head = network.readout, network.head
        groups = (group.views()[0] for group in network.hidden.groups)
        self.layers = nn.ModuleList(LifLayer(w, b, f.tolist()) for w, b, f in groups)
        self.read = network.hidden.inputs
        self.pools = network.pooling.pools
        self.hidden_pools = head.pooling.pools
        self.sharpness = head.readout_gain * readout.sharpness
        self.head_gain = head.gain
        self.register_buffer("mean", torch.tensor(readout.scaling.mean))
        self.register_buffer("scale", torch.tensor(readout.scaling.scale))
        self.register_buffer("gains", torch.tensor(readout.gains))
        self.direct = nn.Parameter(torch.tensor(readout.weights))
        self.bias = nn.Parameter(torch.tensor(readout.bias))
        self.head = nn.Parameter(torch.tensor(head.weights))
        self.head_bias = nn.Parameter(torch.tensor(head.bias))

    def forward(self, spikes: Tensor) -> Tensor:
        roots = self.pooled(spikes, self.pools).clamp(min=1e-12).sqrt()
        scores = ((roots - self.mean) * self.scale) @ self.direct.T + self.bias
        fired = torch.cat([layer(spikes[..., : self.read]) for layer in self.layers], dim=2)
        own = self.pooled(fired, self.hidden_pools) @ self.head.T + self.head_bias
        return self.sharpness * self.gains * scores + self.head_gain * own

    @staticmethod
    def pooled(spikes: Tensor, pools: int) -> Tensor:
        if pools == 1:
            return spikes.mean(1)
        return (torch.tensor(segment_weights(spikes.shape[1])) @ spikes).flatten(1)


def to_torch(model: Model) -> nn.Module:
    network = model.learner.network
    if isinstance(network, LayeredNetwork):
        return SpikingNetwork(network.layers, network.sharpness)
    assert isinstance(network, PooledNetwork)
    return PooledSpikingNetwork(network)
