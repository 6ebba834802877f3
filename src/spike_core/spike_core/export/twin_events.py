"""The twin of alarm.c and events.c."""

from spike_core.base.jit import kernel
from spike_core.export.tables import IntegerNetwork
from spike_core.export.twin_state import (
    AGE,
    BEST,
    CONFIDENCE,
    EVENT,
    EVENT_AGE,
    EVENT_CONFIDENCE,
    EVIDENCE,
    KNOWN,
    LASTING,
    NOVELTY,
    QUIET,
    STIRRED,
    TwinState,
)
from spike_core.export.watch_tables import MOST_SUM, OLDEST


@kernel
def watch_novelty(network: IntegerNetwork, state: TwinState) -> None:
    alarm, label, own, batch = network.alarm, state.label, state.counters, network.pools.batch
    stirred = label[NOVELTY] > alarm.release
    own[STIRRED] = min(own[STIRRED] + batch, OLDEST) if stirred else 0
    own[QUIET] = 0 if stirred else min(own[QUIET] + batch, OLDEST)
    if not own[LASTING] and label[NOVELTY] > network.decision.max_novelty:
        own[LASTING] = label[EVENT] = 1
        label[EVENT_CONFIDENCE] = alarm.confidence
        label[EVENT_AGE] = own[STIRRED] - 1
    elif own[QUIET] > alarm.hold:
        own[LASTING] = 0
    if own[LASTING]:
        label[KNOWN] = 0


@kernel
def _name_event(network: IntegerNetwork, state: TwinState, evidence: int) -> None:
    rule, own, sums = network.events, state.counters, state.sums
    own[EVIDENCE] = max(own[EVIDENCE], evidence)
    top, second, total, best = 0, 0, 0, 1
    for k in range(1, len(sums)):
        added = min(max(state.logits[k], 0), 2 * rule.sure) >> rule.shift
        sums[k] = min(sums[k] + added, MOST_SUM)
        total += sums[k]
        best = k if sums[k] > top else best
        top, second = max(top, sums[k]), max(second, min(top, sums[k]))
    faded = 256 * evidence < rule.faded * own[EVIDENCE]
    if top - second < rule.lead and not faded and not own[QUIET] and own[STIRRED] <= rule.patience:
        return
    while total > 32767:
        top, total = top >> 1, total >> 1
    confidence = rule.precisions[8 * own[EVIDENCE] // rule.sure] * top // total if total else 0
    own[LASTING] = best
    state.label[EVENT] = confidence >= network.decision.min_confidence
    state.label[EVENT_CONFIDENCE] = confidence
    state.label[EVENT_AGE] = own[STIRRED] - 1


@kernel
def _follow_event(network: IntegerNetwork, state: TwinState) -> None:
    rule, own = network.events, state.counters
    evidence, begun = min(max(rule.sure - state.logits[0], 0), 2 * rule.sure), own[EVIDENCE] > 0
    own[STIRRED] = min(own[STIRRED] + 1, OLDEST) if begun or evidence > rule.release else 0
    if not begun and evidence <= rule.level:
        return
    own[QUIET] = 0 if evidence > rule.release else own[QUIET] + 1
    if not own[LASTING]:
        _name_event(network, state, evidence)
    if own[QUIET] >= rule.rest:
        for k in range(len(state.sums)):
            state.sums[k] = 0
        own[EVIDENCE] = own[STIRRED] = own[QUIET] = own[LASTING] = 0


@kernel
def watch_events(network: IntegerNetwork, state: TwinState) -> None:
    label, own = state.label, state.counters
    if own[AGE] > network.events.settling:
        _follow_event(network, state)
    if own[LASTING] or label[KNOWN]:
        label[BEST] = own[LASTING]
        label[CONFIDENCE] = label[EVENT_CONFIDENCE] if own[LASTING] else state.scores[0]
        label[KNOWN] = 1
