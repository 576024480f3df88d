"""A run that kills itself, for a child process."""

import itertools
import os
import signal
import threading

from literatim.cli import main
from literatim.synth.strings.words import Words
from literatim.training.checkpoint import Checkpoint


def train_until_killed(arguments, saves, delay):
    """It dies `delay` seconds after that many saves or, with no delay, during the next."""
    save, count = Checkpoint.save, itertools.count(1)

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def die_half_written(descriptor):
        os.ftruncate(descriptor, 1000)
        die()

    def counted_save(self, path):
        number = next(count)
        if number > saves and delay is None:
            os.fsync = die_half_written
        save(self, path)
        if number == saves and delay is not None:
            threading.Timer(delay, die).start()

    Checkpoint.save = counted_save
    Words.western = lambda: Words(dict.fromkeys(["harbour", "station", "exit"], 1))
    main([str(argument) for argument in arguments])
