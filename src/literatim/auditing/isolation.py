"""Keeps an engine in a process of its own, so that a crash or a hang costs only its answers."""

import contextlib
import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any

from literatim._util.processes import when_orphaned
from literatim.auditing.engines import Answer, Read

_TIMES_TO_LOAD = 20  # the time allowed for an image, since loading may mean a download


class EngineError(Exception):
    """An engine raised, crashed or hung. The message says which."""


class Isolated:
    """Runs an engine in a process of its own, with a timeout.

    After a crash or a hang, the next call starts the engine again.
    """

    def __init__(self, open_engine: Callable[[], Read], timeout: float) -> None:
        self._open, self._timeout = open_engine, timeout
        self._process: multiprocessing.process.BaseProcess | None = None

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(self._open, theirs))
        self._process.start()
        theirs.close()
        try:
            self._receive(_TIMES_TO_LOAD * max(self._timeout, 3))
        except EngineError as error:
            self.close()
            raise EngineError(f"could not be started: {error}") from None

    def read(self, paths: Sequence[str]) -> list[Answer]:
        if not self._process:
            self.start()
        with contextlib.suppress(BrokenPipeError):  # receiving says how it ended
            self._pipe.send(paths)
        answers: list[Answer] = self._receive(self._timeout * len(paths))
        if len(answers) != len(paths):
            raise EngineError(f"gave {len(answers)} answers for {len(paths)} images")
        return answers

    def close(self) -> None:
        process, self._process = self._process, None
        if process and process.pid:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # with all that it started
            process.kill()
            process.join()
            self._pipe.close()

    def _receive(self, seconds: float) -> Any:
        process = self._process
        assert process
        if not self._pipe.poll(seconds):
            self.close()
            raise EngineError(f"hung for {seconds:g} seconds")
        try:
            reply = self._pipe.recv()
        except (EOFError, ConnectionResetError):
            process.join(1)
            self.close()
            raise EngineError(f"crashed with exit status {process.exitcode}") from None
        if isinstance(reply, EngineError):
            raise reply
        return reply


def _serve(open_engine: Callable[[], Read], pipe: Connection) -> None:
    os.setsid()
    when_orphaned(lambda: os.killpg(os.getpid(), signal.SIGKILL))
    os.dup2(2, 1)  # what an engine prints is no part of the results
    try:
        read = open_engine()
    except Exception as error:
        pipe.send(EngineError(f"{type(error).__name__}: {error}"))
        return
    pipe.send(None)
    with contextlib.suppress(EOFError):
        while paths := pipe.recv():
            try:
                pipe.send(read(paths))
            except Exception as error:
                pipe.send(EngineError(f"{type(error).__name__}: {error}"))
