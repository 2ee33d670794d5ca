"""Counts, sizes and durations as people type them: `1e6`, `4 GB`, `4GiB`, `1h30m`."""

import re
from decimal import Decimal

_NUMBER = r"(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:e\+?\d{1,2})?"
_BYTES = {"": 1, "b": 1} | {
    f"{prefix}{suffix}": base**power
    for power, prefix in enumerate("kmgt", start=1)
    for suffix, base in (("", 1000), ("b", 1000), ("i", 1024), ("ib", 1024))
}
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_DURATION_PART = rf"({_NUMBER})\s*(ms|min|s|m|h|d)\s*"


def parse_count(value: object) -> int:
    """A whole number, which may be written `1e6`."""
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and re.fullmatch(_NUMBER, value.strip(), re.IGNORECASE):
        number = Decimal(value)
        if number == number.to_integral_value():
            return int(number)
    raise ValueError("expected a whole number")


def parse_size(value: object) -> int:
    """Bytes. `GB` is 10^9 and `GiB` is 2^30; a bare number is bytes."""
    match = re.fullmatch(rf"({_NUMBER})\s*([a-z]*)", str(value).strip().lower())
    if match is None or match[2] not in _BYTES:
        raise ValueError("expected a size such as 500MB or 4GiB")
    return int(Decimal(match[1]) * _BYTES[match[2]])


def parse_duration(value: object) -> float:
    """Seconds. A bare number is seconds."""
    text = str(value).strip().lower()
    if re.fullmatch(_NUMBER, text):
        return float(text)
    if len(text) > 64 or not re.fullmatch(rf"(?:{_DURATION_PART})+", text):
        raise ValueError("expected a duration such as 30s, 10m or 1h30m")
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_DURATION_PART, text))
