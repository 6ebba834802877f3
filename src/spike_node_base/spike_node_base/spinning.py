"""A node's process, from the first signal handler to the exit status."""

import gc
import importlib
import os
import signal
import sys
import threading
from typing import Any

from spike_core.base.errors import SpikeError, printable
from spike_node_base.log_folder import with_usable_logging

_SPIN_S = 0.25


def run(module: str, node_class: str) -> int:
    """The node is named, not passed, so that its slow imports come after the handlers."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    # A learning thread that runs Python gives way this soon to one that has a message.
    sys.setswitchinterval(0.0005)

    import rclpy
    from rclpy.signals import SignalHandlerOptions

    try:
        arguments = with_usable_logging(sys.argv)
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # such as a malformed parameter file
        return _failure(error)
    try:
        node = getattr(importlib.import_module(module), node_class)()
        gc.freeze()  # or a full collection would stall the node on Numba's million objects
        try:
            _spin(node, stop)
        finally:
            node.close()
    except SpikeError as error:
        return _failure(error)
    finally:
        rclpy.shutdown()
        # Python restores the default handlers as it exits, and a second signal would then kill it.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
    return 0


def _failure(error: Exception) -> int:
    print(f"{os.path.basename(sys.argv[0])}: {printable(str(error))}", file=sys.stderr)
    return 1


def _spin(node: Any, stop: threading.Event) -> None:
    from rclpy.task import Future

    executor = _executor(node.common.executor)
    executor.add_node(node)
    # Short spins, because EventsExecutor.spin() does not return for a signal.
    while not stop.is_set() and not node.finished:
        # A new future each time: wait-set executors leave a callback on it at every spin.
        executor.spin_until_future_complete(Future(), timeout_sec=_SPIN_S)
    executor.remove_node(node)


def _executor(choice: str) -> Any:
    from rclpy.executors import SingleThreadedExecutor

    try:
        from rclpy.experimental import EventsExecutor
    except ImportError:  # Humble
        return SingleThreadedExecutor()
    return EventsExecutor() if choice == "auto" else SingleThreadedExecutor()
