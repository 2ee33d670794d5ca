"""What the loop of a long-running part sleeps on."""

import signal
from contextlib import suppress
from queue import Empty, SimpleQueue


class Alarm:
    """Rings that come while the loop is busy count as one."""

    def __init__(self) -> None:
        self.stopping = False
        self._rings: SimpleQueue[None] = SimpleQueue()  # unlike Event, safe in a signal handler

    def ring(self) -> None:
        self._rings.put(None)

    def stop(self) -> None:
        self.stopping = True
        self.ring()

    def stop_on_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda _number, _frame: self.stop())
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # respects nohup
            signal.signal(signal.SIGHUP, lambda _number, _frame: self.stop())

    def sleep(self, seconds: float) -> None:
        with suppress(Empty):
            self._rings.get(timeout=seconds)
            while True:
                self._rings.get_nowait()
