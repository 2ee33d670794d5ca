"""Notices draws from random generators whose state outlives a call of `process`."""

import random
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from hepherd.processor.failures import ProcessorError

type _State = Callable[[], object]


class Generators:
    """Watches the two global ones, and those among `variables`."""

    def __init__(self, variables: Mapping[str, Any]) -> None:
        self._watched: dict[str, _State] = {
            "the module random": random.getstate,
            "numpy.random": lambda: _comparable(np.random.get_state(legacy=False)),
        }
        for name, value in variables.items():
            if (state := _state_of(value)) is not None:
                self._watched[name] = state

    def states(self) -> list[object]:
        return [state() for state in self._watched.values()]

    def check_unchanged(self, before: list[object]) -> None:
        for name, old, new in zip(self._watched, before, self.states(), strict=True):
            if old != new:
                raise ProcessorError(
                    f"process drew from {name}, so an event's numbers would depend on its worker. "
                    "Use events.random, or seed a new generator for each event from "
                    "events.random.bits()."
                )


def _state_of(value: object) -> _State | None:
    if isinstance(value, np.random.Generator):
        return lambda: _comparable(value.bit_generator.state)
    if isinstance(value, np.random.RandomState):
        return lambda: _comparable(value.get_state(legacy=False))
    if isinstance(value, random.Random) and not isinstance(value, random.SystemRandom):
        return value.getstate
    return None


def _comparable(state: object) -> object:
    if isinstance(state, dict):
        return [_comparable(part) for part in state.values()]
    return state.tobytes() if isinstance(state, np.ndarray) else state
