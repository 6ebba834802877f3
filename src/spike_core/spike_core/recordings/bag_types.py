"""Message definitions: a bag's own, the user's `.msg` files, the standard ones or a workspace's."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection, MessageDefinitionFormat, Nodetype
from rosbags.typesys import (
    Stores,
    TypesysError,
    get_types_from_idl,
    get_types_from_msg,
    get_typestore,
)
from rosbags.typesys.store import Typestore

from spike_core.base.errors import SpikeError
from spike_core.recordings.fields import SAMPLE
from spike_core.recordings.text import blaming

SEGMENT, TEACH, LESSON = (f"spike_msgs/msg/{name}" for name in ("Segment", "Teach", "Lesson"))

# The same as in spike_msgs, which is absent where there is no ROS. A test compares them.
_SPAN = "builtin_interfaces/Time start\nbuiltin_interfaces/Time end\n"
_DEFINITIONS = {
    SAMPLE: "std_msgs/Header header\nfloat64[] data",
    SEGMENT: _SPAN,
    TEACH: f"string label\n{_SPAN}float64 last_s",
    LESSON: (
        "uint8 LEARNED=0\nuint8 REFUSED=1\nuint8 UNDONE=2\nuint8 status\nstring label\n"
        f"{_SPAN}string message\nfloat64 seconds\nuint32 state\nbool saved\n"
        "string[] classes\nfloat32[] before\nfloat32[] after"
    ),
}
_HEADER = "std_msgs/msg/Header"


def standard_types() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    for kind, definition in _DEFINITIONS.items():
        store.register(get_types_from_msg(definition, kind))
    return store


class Definitions:
    """`named` has `.msg` files, or folders that hold some. `used` maps types to their files."""

    def __init__(self, named: Sequence[str | Path] = ()) -> None:
        self._standard = standard_types()
        named = [named] if isinstance(named, (str, Path)) else named
        self._named = [file for path in named for file in _msg_files(Path(path).expanduser())]
        self.used: dict[str, Path] = {}

    def store_for(self, connection: Connection) -> Typestore:
        """Each topic's types are kept apart, so that an odd one spoils no other."""
        kind, (form, text) = connection.msgtype, connection.msgdef
        if form == MessageDefinitionFormat.NONE or not text.strip():
            types = {}
        elif form == MessageDefinitionFormat.MSG:
            types = get_types_from_msg(text, kind)
        else:
            parts = filter(str.strip, re.split(r"={80}\nIDL: .*\n", text))
            types = {k: v for part in parts for k, v in get_types_from_idl(part).items()}
        # In ROS 1 the header has a field that `ros1_to_cdr` drops.
        types[_HEADER] = self._standard.fielddefs[_HEADER]
        needed, seen = [kind], {kind}
        for name in needed:
            if name not in types:
                types[name] = self._look_up(name, connection.topic)
            needed += sorted(nested := set(_nested(types[name][1])) - seen)
            seen |= nested
        store = get_typestore(Stores.EMPTY)
        store.register({name: types[name] for name in needed})
        return store

    def _look_up(self, kind: str, topic: str) -> Any:
        package, _, name = kind.replace("/msg/", "/").partition("/")
        alike = [file for file in self._named if file.stem == name]
        own = [file for file in alike if package in file.absolute().parts]
        if not own and kind in self._standard.fielddefs:
            return self._standard.fielddefs[kind]
        beside = [
            file.with_name(f"{name}.msg") for file in self.used.values() if file in self._named
        ]
        prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        installed = [Path(prefix, "share", package, "msg", f"{name}.msg") for prefix in prefixes]
        files = own or alike
        if len({file.read_bytes() for file in files}) > 1:
            raise SpikeError(f"both {files[0]} and {files[-1]} may define {kind}: name one of them")
        file = next((file for file in (*files, *beside, *installed) if file.is_file()), None)
        if file is None:
            raise SpikeError(
                f"{topic}: the bag does not define the type {kind}: "
                f"source the workspace that has {package}, or give --msg {name}.msg"
            )
        self.used[kind] = file
        with blaming(file):
            try:
                return get_types_from_msg(file.read_text("utf-8-sig", "replace"), kind)[kind]
            except TypesysError as error:
                raise SpikeError("it is no message definition") from error


def _msg_files(path: Path) -> list[Path]:
    files = [path] if path.is_file() else sorted(path.rglob("*.msg"))
    if not files:
        raise SpikeError(f"{path}: no such .msg file, nor a folder that holds any")
    return files


def _nested(fields: Any) -> Iterator[str]:
    for _, (node, detail) in fields:
        if node in (Nodetype.ARRAY, Nodetype.SEQUENCE):
            node, detail = detail[0]
        if node == Nodetype.NAME:
            yield detail
