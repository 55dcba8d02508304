"""Ctrl-C ends a command within a second, and quietly.

Python hears a signal only between the main thread's own steps, and a library may swallow the KeyboardInterrupt or
turn it into another error. So the command gets a moment to unwind, and a second thread then ends the process.
"""

import atexit
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

STATUS = 130
_GRACE_S = 0.6
_SHOW_CURSOR = b"\x1b[?25h\n"  # A progress bar hides it.


@contextmanager
def handled() -> Iterator[None]:
    """Within this, Ctrl-C ends the process with STATUS, and leaves no traceback and no half-written file."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # As in a background job, which ignores it.
        return
    interrupted = threading.Event()

    def unwind(*_: object) -> None:
        if not interrupted.is_set():
            interrupted.set()
            sys.excepthook = sys.unraisablehook = threading.excepthook = _ignore
            raise KeyboardInterrupt

    # Python writes each signal's number to `sender` at once, even while the main thread is inside a C call.
    sender, receiver = socket.socketpair()
    sender.setblocking(False)
    threading.Thread(target=_watch, args=(receiver,), daemon=True).start()
    earlier_wakeup_fd = signal.set_wakeup_fd(sender.fileno())
    try:
        signal.signal(signal.SIGINT, unwind)
        yield
    finally:
        if interrupted.is_set():
            _exit_now()
        atexit.register(signal.signal, signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.set_wakeup_fd(earlier_wakeup_fd)
        sender.close()


def _ignore(*_: object) -> None:
    pass


def _watch(receiver: socket.socket) -> None:
    with receiver:
        while numbers := receiver.recv(64):
            if signal.SIGINT in numbers:
                time.sleep(_GRACE_S)
                _exit_now()


def _exit_now() -> NoReturn:
    """Ends the process without waiting for the other threads, one of which may be compiling."""
    try:
        if files := sys.modules.get("petbalance.reports.common.files"):  # An import could wait for the main thread.
            files.discard_drafts()
        if os.isatty(2):
            os.write(2, _SHOW_CURSOR)
    finally:
        os._exit(STATUS)
