"""A bag's sensors and notes on one time line."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spike_core.recordings.channels import split_channel
from spike_core.recordings.recording import SECOND, Series
from spike_core.timing.jumps import closing_shifts, describe_jumps, skew_ns, steady_arrivals
from spike_core.timing.units import LONGEST_GAP_NS


def on_one_clock(sensors: Sequence[Series]) -> tuple[tuple[Series, ...], list[str]]:
    """That of the first sensor with stamps. Also gives remarks on what was moved."""
    shifts = [closing_shifts(one.times_ns, one.arrivals_ns) for one in sensors]
    skews = [
        skew_ns(one.times_ns + own, steady_arrivals(one.arrivals_ns))
        for one, own in zip(sensors, shifts, strict=True)
    ]
    kept = next((n for n, one in enumerate(sensors) if one.timeline.stamped), 0)
    moved: list[Series] = []
    remarks: list[str] = []
    for one, own, skew in zip(sensors, shifts, skews, strict=True):
        remarks += (f"{_topic(one)}: {remark}" for remark in describe_jumps(one.times_ns, own))
        if abs(apart_ns := skews[kept] - skew) > LONGEST_GAP_NS:
            own += apart_ns
            remarks.append(
                f"{_topic(one)}: its times are moved by {apart_ns / SECOND:+,.1f} s, "
                f"onto the clock of {_topic(sensors[kept])}"
            )
        moved.append(replace(one, shifts_ns=own) if own.any() else one)
    return tuple(moved), remarks


class NoteClock:
    """Puts the times of labels and marks on the time line of a sensor."""

    def __init__(self, sensor: Series) -> None:
        self._times, self._shifts = sensor.times_ns, sensor.shifts_ns
        self._arrivals = np.ascontiguousarray(sensor.arrivals_ns)

    def at(self, arrival_ns: int) -> int:
        """The sensors' clock need not be the recorder's."""
        row = self._nearest(arrival_ns)
        return int(arrival_ns + self._times[row] - self._arrivals[row])

    def moved(self, stamp_ns: int, arrival_ns: int) -> int:
        """A stamp in a note, shifted as the sensor's were when it came. Zero stays zero."""
        if self._shifts is None or not stamp_ns:
            return stamp_ns
        row = self._nearest(arrival_ns)
        # It may tell of a time before the last jump.
        shifted = [stamp_ns + shift for shift in np.unique(self._shifts[: row + 1]).tolist()]
        return min(shifted, key=lambda time_ns: abs(time_ns - int(self._times[row])))

    def _nearest(self, arrival_ns: int) -> int:
        return min(int(np.searchsorted(self._arrivals, arrival_ns)), len(self._times) - 1)


def _topic(series: Series) -> str:
    return split_channel(series.channels[0])[0]
