"""Errors that users see. Each has a stable code, names the thing, and says what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class HepherdError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class BadJobError(HepherdError):
    """The job file or the call is wrong: exit code 2, HTTP 422.

    `place` is a path into the job file, such as `steps[1].filter`; `message` starts with it.
    """

    def __init__(self, code: str, problem: str, place: str = "") -> None:
        super().__init__(code, f"{place}: {problem}" if place else problem)
        self.problem = problem
        self.place = place


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with a space before it, that offers the nearest name; empty if none is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
