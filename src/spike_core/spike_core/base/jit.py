"""How kernels are compiled: cached on disk if possible, and free of the interpreter lock."""

import inspect
import logging
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything but the flags that would let the compiler assume away NaN and infinity.
_FASTMATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    # Numba's cache watches only a kernel's own file. Naming the files of the kernels that it
    # imports keeps an upgrade from running their old code.
    imported = (value.py_func for value in function.__globals__.values() if _is_kernel(value))
    for file in sorted({inspect.getfile(f) for f in imported} - {inspect.getfile(function)}):
        function.__qualname__ += f"_{zlib.crc32(Path(file).read_bytes()):x}"
    # Without Numba's runtime a kernel cannot allocate, and its arrays cost less to pass.
    # Inlined, or a call would reach code that rounds one way when fresh and another when cached.
    compiler = partial(
        numba.njit,
        nogil=True,
        fastmath=_FASTMATH,
        error_model="numpy",
        _nrt=False,
        forceinline=True,
    )
    try:
        return cast(Function, compiler(cache=True)(function))
    except RuntimeError:  # Numba can write neither beside the source nor in the home folder
        _warn_of_no_cache()
        return cast(Function, compiler(cache=False)(function))


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "No folder can be written to keep the compiled kernels, so every start compiles them. "
        "Set NUMBA_CACHE_DIR to one that can."
    )


def _is_kernel(value: object) -> bool:
    return isinstance(value, numba.core.dispatcher.Dispatcher)
