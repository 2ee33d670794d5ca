"""Starts the parts, starts again those that die, and stops them in reverse order."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Self

from hepherd.alarm import Alarm
from hepherd.up.part import Part, Program
from hepherd.up.state import StateFolder

_START_SECONDS = 120
_MAX_DEATHS_A_MINUTE = 5


class StoppedError(Exception):
    """A signal came while the service was starting."""


class Supervisor:
    def __init__(self, state: StateFolder, alarm: Alarm) -> None:
        self._state = state
        self._alarm = alarm
        self._parts: list[Part] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        while self._parts:
            self._parts.pop().stop()

    def start(self, program: Program) -> Part:
        self._parts.append(Part(program, self._state))
        return self._parts[-1]

    def complete(self, program: Program) -> None:
        """Runs a program that ends by itself."""
        part = Part(program, self._state)
        try:
            self.wait_for(part, lambda: part.exit_code is not None)
        finally:
            part.stop()
        if part.exit_code != 0:
            raise part.failure("failed")

    def wait_for(self, part: Part, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not ready():
            if self._alarm.stopping:
                raise StoppedError
            for other in self._parts:
                if other.exit_code is not None:
                    raise other.failure("ended while the service was starting")
            if time.monotonic() > deadline:
                raise part.failure(f"was not ready after {_START_SECONDS} s")
            self._alarm.sleep(0.1)

    def keep_running(self, say: Callable[[str], None]) -> None:
        """Returns after a signal. Raises if a part keeps dying."""
        deaths: defaultdict[Part, list[float]] = defaultdict(list)
        while not self._alarm.stopping:
            for part in self._parts:
                if part.exit_code is None:
                    continue
                now = time.monotonic()
                deaths[part] = [*(moment for moment in deaths[part] if now - moment < 60), now]
                if len(deaths[part]) > _MAX_DEATHS_A_MINUTE:
                    raise part.failure("keeps dying")
                say(f"{part.program.name} ended; starting it again. See {part.log}")
                part.start()
            self._alarm.sleep(1)
