"""What a process needs to know of its cores, its memory and its parent."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def when_orphaned(end: Callable[[], None]) -> None:
    """Call `end` once the parent process has gone, however it ended."""
    import multiprocessing

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            end()

    threading.Thread(target=watch, daemon=True).start()


def usable_cores() -> int:
    """The number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def keep_freed_memory(most: int = 1 << 26) -> None:
    """Make the allocator keep so many freed bytes for the next job. Only for processes of our own.

    glibc would hand each large array back to the kernel, and fault it in again.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_TRIM_THRESHOLD, most)
        mallopt(_M_MMAP_THRESHOLD, 1 << 25)
