"""A processor's parameters: any JSON, with the types that YAML gave it."""

import math
import re
from typing import Annotated, Any

from pydantic import AfterValidator
from pydantic_core import PydanticCustomError


def _fault(problem: str, inside: tuple[int | str, ...]) -> PydanticCustomError:
    return PydanticCustomError("bad_parameter", "{problem}", {"problem": problem, "inside": inside})


def _check(value: object, inside: tuple[int | str, ...]) -> None:
    match value:
        case dict():
            for key, item in value.items():
                if not isinstance(key, str):
                    raise _fault("expected keys that are text.", inside)
                _check(key, inside)
                _check(item, (*inside, key))
        case list():
            for index, item in enumerate(value):
                _check(item, (*inside, index))
        case str() if re.search("[\0\ud800-\udfff]", value):
            raise _fault("expected text without NUL or half of a surrogate pair.", inside)
        case int() if not -(2**63) <= value < 2**64:
            raise _fault("expected a whole number that fits in 64 bits.", inside)
        case float() if not math.isfinite(value):
            raise _fault(f"expected a finite number; got {value}.", inside)
        case str() | int() | float() | None:
            pass
        case _:
            raise _fault("expected text, a number, true, false, a list or a mapping.", inside)


def _checked(parameters: dict[str, Any]) -> dict[str, Any]:
    _check(parameters, ())
    return parameters


Parameters = Annotated[dict[str, Any], AfterValidator(_checked)]
