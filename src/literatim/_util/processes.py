"""What a process needs to know of its cores and of its parent."""

import multiprocessing
import os
import threading
from collections.abc import Callable


def when_orphaned(end: Callable[[], None]) -> None:
    """Call `end` once the parent process has gone, however it ended."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            end()

    threading.Thread(target=watch, daemon=True).start()


def usable_cores() -> int:
    """The number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
