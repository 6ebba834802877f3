"""The paper's baselines: one LSTM layer and one linear layer, about the size of the SNN."""

import itertools

import torch
from torch import Tensor, nn


def lstm_parameters(channels: int, hidden: int, classes: int) -> int:
    return 4 * hidden * (channels + hidden + 2) + classes * (hidden + 1)


def lstm_sizes(channels: int, classes: int, parameters: int) -> tuple[int, int]:
    """Hidden sizes of LSTM-Low and LSTM-High: just under, and just over, `parameters`."""
    high = next(h for h in itertools.count(2) if lstm_parameters(channels, h, classes) > parameters)
    return high - 1, high


class Lstm(nn.Module):
    """From samples[batch, tick, channel] to logits[batch, tick, class]."""

    def __init__(self, channels: int, hidden: int, classes: int) -> None:
        super().__init__()
        self.lstm, self.linear = (
            nn.LSTM(channels, hidden, batch_first=True),
            nn.Linear(hidden, classes),
        )

    def forward(self, samples: Tensor) -> Tensor:
        return torch.as_tensor(self.linear(self.lstm(samples)[0]))
