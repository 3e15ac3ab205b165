"""Interrupt student code at its time limit, to name the line. The host enforces the limit."""

import _thread
import signal
import sys
import threading
import time
from typing import NoReturn

from relu_riddles.sandbox.child.diagnosis import OutOfTime


class CpuTimer:
    """Counts processor time, which only some systems can signal."""

    def start(self, seconds: float) -> None:
        if sys.platform != "win32":
            signal.signal(signal.SIGPROF, _out_of_time)
            signal.setitimer(signal.ITIMER_PROF, seconds)

    def stop(self) -> None:
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, 0)


class ClockTimer:
    """Counts time on the clock, in a thread. Code that mostly sleeps is left to the host."""

    def start(self, seconds: float) -> None:
        signal.signal(signal.SIGTERM, _out_of_time)
        busy = time.process_time() + seconds / 10

        def interrupt() -> None:
            if time.process_time() > busy:
                _thread.interrupt_main(signal.SIGTERM)

        self._timer = threading.Timer(seconds, interrupt)
        self._timer.start()

    def stop(self) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a late interrupt then does nothing
        self._timer.cancel()


def _out_of_time(*_: object) -> NoReturn:
    raise OutOfTime
