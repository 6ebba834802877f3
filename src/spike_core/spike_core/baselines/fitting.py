"""Training the LSTMs on segments, by backpropagation through time."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from spike_core.base.arrays import Array

_BATCH = 32


def fit(
    module: nn.Module,
    segments: Sequence[Array],
    labels: Array,
    epochs: int,
    rate: float,
    seed: int,
) -> None:
    """Adam, with a rate that falls to zero, so that the last epoch is the one to use."""
    optimizer, rng = torch.optim.Adam(module.parameters(), rate), np.random.default_rng(seed)
    steps = epochs * -(-len(segments) // _BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / steps)
    for _ in range(epochs):
        order = rng.permutation(len(segments))
        for batch in np.split(order, range(_BATCH, len(order), _BATCH)):
            inputs, weights = _padded([segments[index] for index in batch])
            optimizer.zero_grad()
            logits = (module(inputs) * weights).sum(1)
            nn.functional.cross_entropy(logits, torch.as_tensor(labels[batch])).backward()
            nn.utils.clip_grad_norm_(module.parameters(), 1.0)
            optimizer.step()
            schedule.step()


@torch.no_grad()
def predict(module: nn.Module, segments: Sequence[Array]) -> Array:
    """The class with the highest mean output in each segment."""
    batches = (_padded(segments[start : start + 64]) for start in range(0, len(segments), 64))
    return np.concatenate(
        [(module(x) * weights).sum(1).argmax(1).numpy() for x, weights in batches]
    )


def _padded(segments: Sequence[Array]) -> tuple[Tensor, Tensor]:
    tensors = [torch.as_tensor(segment, dtype=torch.float32) for segment in segments]
    weights = [torch.full((len(segment), 1), 1 / len(segment)) for segment in segments]
    pad = nn.utils.rnn.pad_sequence
    return pad(tensors, batch_first=True), pad(weights, batch_first=True)
