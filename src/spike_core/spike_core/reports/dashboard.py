"""The live terminal view, drawn from plain values."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from rich.console import Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from spike_core.base.arrays import Array
from spike_core.base.errors import printable
from spike_core.network.answers import Event
from spike_core.network.decision import Label, Status
from spike_core.reports import event_text
from spike_core.reports.raster_image import TICKS, ScrollingRaster, caption, name_of

_LEVELS = "▁▂▃▄▅▆▇█"
_BRAILLE = np.array([[1, 2, 4, 64], [8, 16, 32, 128]])  # the dot at [column, row] of a cell
_SIGNALS, _RASTER_ROWS, _CLASSES = 6, 6, 6
_EVENTS = 4
_RECENT = 5
_FULL_NOVELTY = 2.0  # twice the usual max_novelty


@dataclass
class Dashboard:
    channels: Sequence[str] = ()
    samples: deque[Sequence[float]] = field(default_factory=lambda: deque(maxlen=TICKS))
    raster: ScrollingRaster = field(default_factory=ScrollingRaster)
    classes: Sequence[str] = ()
    label: Label | None = None
    events: deque[Event] = field(default_factory=lambda: deque(maxlen=_EVENTS))
    recent: deque[Label] = field(default_factory=lambda: deque(maxlen=_RECENT))  # each a change
    lesson: str = ""  # the last answer
    rates: str = ""
    score: str = ""
    warnings: Sequence[str] = ()

    def show(self, label: Label) -> bool:
        """True if it is news: a segment's, or another name or status than the last."""
        before, self.label = self.label, label
        same = before and (before.name, before.status) == (label.name, label.status)
        if news := bool(label.stamp_ns and (label.final or not same)):
            self.recent.append(label)
        return news

    def render(self, width: int) -> Group:
        inner = max(min(width - 4, TICKS // 2), 20)
        title = Text(
            caption(self.label),
            "bold green" if self.label and self.label.status == Status.OK else "bold yellow",
        )
        return Group(
            Panel(self._signals(inner), title="signals", title_align="left", width=inner + 4),
            Panel(
                _braille(self.raster.spikes[-2 * inner :]),
                title="spikes",
                title_align="left",
                width=inner + 4,
            ),
            Panel(self._scores(inner), title=title, title_align="left", width=inner + 4),
            *(
                Text(f"{e.stamp_ns / 1e9:.2f}  {event_text.caption(e)}", "bold")
                for e in self.events
            ),
            *self._notes(),
            Text("   ".join(filter(None, (self.score, self.rates)))),
            *(Text(printable(warning), "yellow") for warning in self.warnings),
        )

    def _notes(self) -> Iterator[Text]:
        if self.label and self.recent:
            now_ns = self.label.stamp_ns
            changes = (
                f"{name_of(own)} {max(now_ns - own.stamp_ns, 0) / 1e9:.0f} s ago"
                for own in reversed(self.recent)
            )
            yield Text.assemble(("recent ", "dim"), ", ".join(changes), no_wrap=True)
        if self.lesson:
            yield Text.assemble(("lesson ", "dim"), printable(self.lesson))

    def _signals(self, width: int) -> Table:
        table, names = (
            Table.grid(padding=(0, 1)),
            [printable(c)[-22:] for c in self.channels[:_SIGNALS]],
        )
        room = max(width - 1 - max(map(len, names), default=0), 1)
        recent = np.nan_to_num(
            np.array(list(self.samples)[-room:], np.float32, ndmin=2), posinf=0, neginf=0
        )
        for name, values in zip(names, recent.T, strict=False):
            steps = (values - values.min()) / (np.ptp(values) or 1) * (len(_LEVELS) - 1)
            table.add_row(
                Text(name, "dim"), Text("".join(_LEVELS[round(s)] for s in steps), "cyan")
            )
        return table

    def _scores(self, width: int) -> Table:
        table, scores = Table.grid(padding=(0, 1)), self.label.scores if self.label else []
        pairs = list(zip(self.classes, scores, strict=False))
        best = sorted(pairs, key=lambda pair: -pair[1])[:_CLASSES]
        for name, score in (pair for pair in pairs if pair in best):
            bar = Text("█" * round(score * max(width - 30, 4)), "green")
            table.add_row(Text(printable(name)[:22]), f"{score:4.0%}", bar)
        if self.label and self.label.best:
            novelty = self.label.novelty
            length = min(max(novelty / _FULL_NOVELTY, 0), 1) * max(width - 30, 4)
            bar = Text("█" * round(length), "yellow" if novelty > 1 else "dim")
            table.add_row(Text("novelty", "dim italic"), f"{novelty:4.1f}", bar)
        return table


def _braille(spikes: Array) -> Text:
    """A character holds 2 ticks of 4 neurons."""
    dots = np.zeros((len(spikes) // 2 * 2, 4 * _RASTER_ROWS), np.int64)
    shown = spikes[: len(dots), : dots.shape[1]]
    dots[:, : shown.shape[1]] = shown
    cells = np.einsum("tcrd,cd->rt", dots.reshape(-1, 2, _RASTER_ROWS, 4), _BRAILLE)
    return Text(
        "\n".join("".join(chr(0x2800 + code) for code in row) for row in cells), no_wrap=True
    )
