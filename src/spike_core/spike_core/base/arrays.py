"""Array types, and the check that stands between a file and an unchecked kernel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spike_core.base.errors import SpikeError

Array = NDArray[Any]
f32 = np.float32

# Added to decaying state: denormal floats are a hundred times slower on some processors.
TINY = f32(1e-12)


def expect(name: str, array: Array, *shape: int, dtype: Any = f32) -> None:
    """Refuse an array of the wrong shape or type, or one that is not finite."""
    if array.shape != shape or array.dtype != dtype:
        raise SpikeError(
            f"{name} is {array.dtype}{list(array.shape)}, not {np.dtype(dtype)}{list(shape)}"
        )
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise SpikeError(f"{name} holds NaN or infinity")


def aligned(array: Array) -> Array:
    """A copy that starts on a cache line, which vector loads are a quarter faster from."""
    room = np.empty(array.nbytes + 64, np.uint8)
    start = -room.ctypes.data % 64
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def log_uniform(rng: np.random.Generator, low: float, high: float, size: int) -> Array:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def expect_integers(
    name: str, array: Array, limit: int, *shape: int, low: int | None = None
) -> None:
    """Refuse all but int64 from `low`, or from -`limit`, to `limit`."""
    expect(name, array, *shape, dtype=np.int64)
    if ((array < (-limit if low is None else low)) | (array > limit)).any():
        raise SpikeError(f"{name} is out of range")


def rounded(values: Any) -> Array:
    """Always in C's order, since a kernel is compiled anew for each other one."""
    return np.asarray(np.rint(values), np.int64, order="C")
