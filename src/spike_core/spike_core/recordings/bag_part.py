"""What the readers of a bag's storage files have in common."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Protocol

from rosbags.interfaces import (
    Connection,
    ConnectionExtRosbag2,
    MessageDefinition,
    MessageDefinitionFormat,
)
from rosbags.rosbag2.metadata import parse_qos

_FORMATS = {
    "ros2msg": MessageDefinitionFormat.MSG,
    "ros2idl": MessageDefinitionFormat.IDL,
    "omgidl": MessageDefinitionFormat.IDL,
}


class Messages(Protocol):
    """As rosbags' readers give them, with their arrival times."""

    def __call__(
        self, connections: Collection[Connection], /
    ) -> Iterator[tuple[Connection, int, bytes]]: ...


@dataclass(frozen=True)
class Part:
    connections: list[Connection]
    messages: Messages
    first_ns: int  # arrival
    last_ns: int
    whole: bool = True  # false if the recorder never finished it, or it is damaged

    @property
    def count(self) -> int:
        return sum(connection.msgcount for connection in self.connections)


def connection(
    number: int, topic: str, kind: str, definition: tuple[str, str], form: str, qos: str, count: int
) -> Connection:
    """`definition` is an encoding and a text. `form` is the messages' own encoding."""
    encoding, text = definition
    message_definition = MessageDefinition(
        _FORMATS.get(encoding, MessageDefinitionFormat.NONE), text
    )
    extra = ConnectionExtRosbag2(form, parse_qos(qos))
    return Connection(number, topic, kind, message_definition, "", count, extra, None)
