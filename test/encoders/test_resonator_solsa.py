import numpy as np
import pytest
import torch

from spike_core.encoders.encoder import Calibration
from spike_core.encoders.resonator_levels import random_resonators
from spike_core.encoders.resonator_solsa import WIDTH, Gradient
from spike_core.network.pooling import segment_weights, stream_weights


def by_torch(encoder, ticks, weights, errors):
    """The rates, and the gradient by backpropagation through time, with the same surrogate."""
    pole = np.log(encoder.pole_real + 1j * encoder.pole_imag)
    phase = np.arctan2(encoder.read_imag, encoder.read_real)
    values = (encoder.mix, pole.real, pole.imag, phase, encoder.level)
    leaves = [torch.tensor(value, dtype=torch.float64, requires_grad=True) for value in values]
    mix, log_radius, angle, phase, level = leaves
    drive = torch.tensor(ticks).double() @ mix
    drive = drive - torch.tensor(encoder.difference) * torch.cat([drive[:1], drive[:-1]])
    z, spikes = 0, []
    for now in drive:
        z = torch.exp(log_radius + 1j * angle) * z + now
        read = (z * torch.exp(-1j * phase)).real
        excess = torch.where(torch.tensor(encoder.envelope > 0), (z + 1e-12).abs(), read) - level
        smooth = 0.5 * excess / (torch.tensor(WIDTH * encoder.spread) + excess.abs())
        spikes.append((excess > 0) + smooth - smooth.detach())
    rates = torch.tensor(weights).double() @ torch.stack(spikes)
    (rates * torch.tensor(errors)).sum().backward()
    return rates.detach().numpy(), [leaf.grad.numpy() for leaf in leaves]


@pytest.mark.parametrize("weights", [segment_weights(60), stream_weights(60, 20)])
def test_solsa_gives_the_gradient_of_backpropagation(weights):
    rng = np.random.default_rng(0)
    examples = list(rng.normal(size=(5, 60, 3)).astype("f4"))
    encoder = random_resonators(50, Calibration(examples[1:], 20, False), rng)
    errors = rng.normal(size=(3, 50)).astype("f4")
    gradient = Gradient.within(np.zeros((3 + 4, 50), "f4"))
    encoder.add_gradient(examples[0], weights, errors, gradient)
    rates, expected = by_torch(encoder, examples[0], weights, errors)
    assert encoder.rates(examples[0], weights) == pytest.approx(rates, abs=1e-5)
    for own, reference in zip(gradient, expected, strict=True):
        assert np.abs(reference).max() > 0.01
        np.testing.assert_allclose(own, reference, rtol=1e-2, atol=2e-4)
