"""Rounding the ranges, and the rules for alarms and events, to integers."""

import math

import numpy as np

from spike_core.base.arrays import Array, rounded
from spike_core.base.errors import SpikeError
from spike_core.base.settings import LabelSettings
from spike_core.export.tables import FULL_RATE, ONE, PER_NAT
from spike_core.export.watch_tables import (
    MOST_RANGE_GAIN,
    MOST_SUM,
    MOST_SURE,
    NOVEL,
    PRECISIONS,
    Alarm,
    Events,
    Ranges,
)
from spike_core.learning.events import EventLearner
from spike_core.learning.model import Model
from spike_core.network.pooled import PooledNetwork
from spike_core.network.trigger import FADED, Rule
from spike_core.runtime.alarm_watcher import RELEASE


def integer_ranges(network: PooledNetwork, settings: LabelSettings) -> Ranges:
    ranges, pools = network.ranges, network.pooling.pools
    if not ranges.known:
        return Ranges.none(pools)

    def by_line(roots: Array) -> Array:
        return rounded(255 * roots.clip(0, 1).reshape(pools, -1).T)

    levels = ranges.levels(settings.false_alarms_per_hour).astype(float)
    gains = rounded(np.minimum(2**16 / levels**2, MOST_RANGE_GAIN))
    low, high = by_line(ranges.low), by_line(ranges.high)
    return Ranges(ranges.channels, low, high, gains, int(ranges.settling))


def integer_alarm(model: Model, settings: LabelSettings) -> Alarm:
    """Its confidence is that of an alarm that has just passed the limit."""
    network = model.learner.network
    if not (model.alarms and isinstance(network, PooledNetwork)):
        return Alarm()
    confidence = network.ranges.confidence(settings.false_alarms_per_hour, settings.max_novelty)
    release = min(round(RELEASE * settings.max_novelty * NOVEL), FULL_RATE)
    return Alarm(release, model.frontend.window, round(confidence * ONE))


def integer_events(model: Model, settings: LabelSettings) -> Events:
    learner, kinds = model.learner, len(model.classes) - 1
    if not isinstance(learner, EventLearner):
        return Events()
    if not kinds:
        raise SpikeError("the model has learned no event yet")
    rule = Rule.of(learner.experience, kinds, settings.false_alarms_per_hour)
    sure = int(np.clip(round(learner.network.readout.sharpness * PER_NAT), 1, MOST_SURE))
    shift = ((rule.patience + 1) * 2 * sure // MOST_SUM).bit_length()
    evidence = np.maximum((np.arange(PRECISIONS) + 0.5) / 8, rule.level)
    return Events(
        precisions=rounded([learner.experience.precision(own) * ONE for own in evidence]),
        sure=sure,
        level=round(rule.level * sure),
        release=round(rule.release * sure),
        rest=rule.rest,
        lead=math.ceil(rule.lead * sure / 2**shift),
        patience=rule.patience,
        faded=round(FADED * 256),
        settling=rule.settling,
        shift=shift,
    )
