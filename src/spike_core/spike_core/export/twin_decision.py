"""The twin of readout.c and of the decision in classifier.c."""

from spike_core.base.jit import kernel
from spike_core.export.tables import GAIN_BITS, LOGIT_BITS, ONE, IntegerNetwork, Readout
from spike_core.export.twin_novelty import excess, root_of, strangeness
from spike_core.export.twin_state import AGE, BEST, CONFIDENCE, KNOWN, NOVELTY, TwinState


@kernel
def _read_out(readout: Readout, roots: int, state: TwinState) -> None:
    logits, rates = state.logits, state.rates
    for k in range(len(logits)):
        logits[k] = 0
    for pool in range(len(rates)):
        for n in range(rates.shape[1]):
            value = root_of(rates[pool, n]) if n < roots else rates[pool, n]
            feature = value * readout.scale[pool, n] >> readout.shift
            for k in range(len(logits)):
                logits[k] += readout.weights[pool, n, k] * feature
    for k in range(len(logits)):
        logits[k] = (logits[k] * readout.gain[k] >> GAIN_BITS) + readout.bias[k]


@kernel
def _odds(below_best: int) -> int:
    """2^-x, with a parabola for the fraction."""
    whole, part = below_best >> LOGIT_BITS, below_best & 255
    return (ONE - (part * (22007 - (part * 5623 >> 8)) >> 8)) >> whole if whole < 16 else 0


@kernel
def decide(network: IntegerNetwork, state: TwinState, young: int, segment: bool) -> None:
    _read_out(network.readout, network.pools.roots, state)
    logits, scores, label, decision = state.logits, state.scores, state.label, network.decision
    top, total, gain = 0, 0, max(young, decision.smoothing)
    for k in range(len(logits)):
        top = k if logits[k] > logits[top] else top
    for logit in logits:
        total += _odds(logits[top] - logit)
    novelty = strangeness(network.novelty, state, top)
    if not segment and state.counters[AGE] > network.ranges.settling:
        novelty = max(novelty, excess(network, state, young))

    label[BEST] = 0
    for k in range(len(logits)):
        scores[k] += (_odds(logits[top] - logits[k]) * ONE // total - scores[k]) * gain >> 15
        label[BEST] = k if scores[k] > scores[label[BEST]] else label[BEST]
    label[CONFIDENCE] = scores[label[BEST]]
    label[NOVELTY] += (novelty - label[NOVELTY]) * gain >> 15
    sure = label[CONFIDENCE] >= decision.min_confidence
    label[KNOWN] = sure and label[NOVELTY] <= decision.max_novelty
