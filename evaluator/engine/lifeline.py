"""A worker process's first steps. They come before its libraries load, so this module imports none."""

import gc
import os
import signal
import threading
from contextlib import suppress
from typing import Any


def _end_with_parent(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()  # Nothing is ever sent, so this returns only when the parent is gone.
    os._exit(1)


def prepare_worker(lifeline: Any) -> None:
    gc.disable()  # Until the libraries are loaded: going over their objects would take a third of that time.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle.
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
