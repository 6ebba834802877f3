"""A serial port that may come and go."""

import errno
import os

import serial

from spike_core.base.errors import SpikeError

_MOST_BYTES = 2**16  # per read


class Port:
    def __init__(self, name: str, baud: int) -> None:
        try:
            self._serial = serial.serial_for_url(
                name, baud, timeout=0, exclusive=True, do_not_open=True
            )
        except (ValueError, OSError) as error:
            raise SpikeError(f"port {name}: {error}") from error
        self._name = name
        self.trouble = f"{name} is not open yet"

    def open(self) -> bool:
        """True if it was closed, and is open now."""
        if self._serial.is_open:
            return False
        try:
            self._serial.open()
        except (ValueError, OSError) as error:
            self.trouble = f"{self._name} {_cause(error)}"
            return False
        self.trouble = ""
        return True

    def read(self) -> bytes:
        """What has arrived, without waiting."""
        try:
            return self._serial.read(_MOST_BYTES) if self._serial.is_open else b""
        except OSError:
            self.close()
            self.trouble = f"{self._name} was unplugged"
            return b""

    def close(self) -> None:
        self._serial.close()


def _cause(error: Exception) -> str:
    number = getattr(error, "errno", None)
    if number == errno.ENOENT:
        return "is not there: is it unplugged?"
    if number in (errno.EAGAIN, errno.EBUSY):
        return "is in use by another program"
    if number == errno.EACCES:
        return "may not be read by this user, who may need the group dialout"
    return f"cannot be opened: {os.strerror(number) if isinstance(number, int) else error}"
