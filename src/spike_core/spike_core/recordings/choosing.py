"""The columns that the user or a model asks for, whatever the reader would make of them."""

from collections.abc import Sequence
from dataclasses import replace

from spike_core.base.errors import listing
from spike_core.recordings.channels import is_unnamed, selects, split_channel
from spike_core.recordings.columns import Column, find_columns, is_named, no_column
from spike_core.recordings.exports import OTHER_TOPIC, name_channels, name_echoed
from spike_core.recordings.reading import Reading
from spike_core.recordings.recording import Recording
from spike_core.recordings.selectors import listed


def mark_wishes(columns: Sequence[Column], reading: Reading) -> None:
    """Name the channels, and mark the columns that must be kept or dropped."""
    wanted = [split_channel(channel)[1] for channel in reading.channels]
    kept = []
    if not is_named(columns):
        numeric = [column for column in columns if not (column.is_text or column.is_empty)]
        if is_unnamed(wanted) and len(wanted) == len(numeric):
            kept = numeric
        else:
            name_echoed(columns)
    name_channels(
        columns, {name.partition(":")[0] for name in (*reading.topics, *reading.channels)}
    )
    fields = [selector for selector in reading.topics if selector.partition(":")[2]]
    for column in filter(lambda column: column.name, columns):
        if (as_written := column.name.replace(":", "_")) in wanted:
            column.channel = as_written
        in_model = split_channel(column.channel)[1] in wanted and column.left_out != OTHER_TOPIC
        if in_model or any(selects(selector, column.channel) for selector in fields):
            kept.append(column)
    for column in kept + [c for pattern in reading.keep for c in find_columns(columns, pattern)]:
        column.kept = True
        column.left_out = ""
    for column in (c for pattern in reading.drop for c in find_columns(columns, pattern)):
        column.left_out = "--drop says"


def choose_columns(recording: Recording, selectors: Sequence[str]) -> Recording:
    """Only the channels that `--topic` names, if it names any, and in that order."""
    offered = recording.channels

    def fits(selector: str) -> bool:
        return any(selects(selector, channel) for channel in offered)

    # A column's name may hold a comma.
    selectors = [one for text in selectors for one in ([text] if fits(text) else listed([text]))]
    topics = [one for one in selectors if not one.startswith(":") and not fits(one)]
    if topics and not any(split_channel(channel)[0] for channel in offered):
        recording = recording.remarked(f"there are no topics, so {listing(topics)} is ignored")
        selectors = [selector for selector in selectors if selector not in topics]
    chosen: list[str] = []
    for selector in selectors:
        own = [channel for channel in offered if selects(selector, channel)]
        if not own:
            raise no_column(selector.removeprefix(":"), offered)
        chosen += own
    series = []
    for one in recording.series:
        if names := tuple(name for name in dict.fromkeys(chosen) if name in one.channels):
            places = [one.channels.index(name) for name in names]
            series.append(replace(one, channels=names, samples=one.samples[:, places]))
    return replace(recording, series=tuple(series) or recording.series)
