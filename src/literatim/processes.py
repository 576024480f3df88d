"""Keeps child processes from working on after their parent has been killed."""

import multiprocessing
import threading
from collections.abc import Callable


def when_orphaned(end: Callable[[], None]) -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            end()

    threading.Thread(target=watch, daemon=True).start()
