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
        self._deaths: defaultdict[Part, list[float]] = defaultdict(list)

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

    def revive(self) -> list[Part]:
        """Starts again the parts that have died, and returns them. Raises if one keeps dying."""
        dead = [part for part in self._parts if part.exit_code is not None]
        now = time.monotonic()
        for part in dead:
            self._deaths[part] = [*(then for then in self._deaths[part] if now - then < 60), now]
            if len(self._deaths[part]) > _MAX_DEATHS_A_MINUTE:
                raise part.failure("keeps dying")
            part.start()
        return dead
