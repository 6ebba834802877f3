"""Making confidence mean what it says."""

import numpy as np

from spike_core.base.arrays import Array, f32

USUAL_SHARPNESS = 6.0
_FACTORS = np.geomspace(1 / 8, 4, 41)


def softmax(logits: Array) -> Array:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


def fit_sharpness(scores: Array, labels: Array) -> float:
    """The factor on scores that makes the labels likeliest. Few examples leave it as usual."""
    return float(USUAL_SHARPNESS * _FACTORS[_costs(scores, labels).argmin()])


def calibrated_loss(scores: Array, labels: Array) -> float:
    """The mean cross-entropy at that sharpness."""
    return float(_costs(scores, labels).min()) / max(len(labels), 1)


def _costs(scores: Array, labels: Array) -> Array:
    choices = USUAL_SHARPNESS * _FACTORS
    behind = scores - scores.max(axis=1, keepdims=True)

    def raised(column: Array) -> Array:
        return np.exp(np.maximum(np.outer(choices.astype(f32), column), f32(-60)))

    right = raised(behind[np.arange(len(labels)), labels]) / sum(map(raised, behind.T))
    return np.asarray(np.square(np.log(_FACTORS)) - np.log(right + f32(1e-4)).sum(axis=1))
