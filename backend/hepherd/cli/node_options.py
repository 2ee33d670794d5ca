"""Checks the options of `hepherd node`."""

import os
import re
import socket
from contextlib import suppress
from math import inf
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from hepherd.domain.errors import BadJobError
from hepherd.domain.fields import Labels
from hepherd.domain.heartbeat import NODE_NAME_PATTERN
from hepherd.domain.quantities import parse_duration
from hepherd.domain.resources import SOFTWARE_PATTERN
from hepherd.domain.validation import explain
from hepherd.node.cpus import parse_cpus

_SOFTWARE = "software/"


def node_name(name: str | None, is_passing: bool) -> str:
    """A batch system may start several passing nodes on one host."""
    name = name or socket.gethostname() + (f"-{os.getpid()}" if is_passing else "")
    if not re.fullmatch(NODE_NAME_PATTERN, name):
        raise BadJobError("bad_option", "expected letters, digits, '.', '_' and '-'.", "--name")
    return name


def idle_seconds(text: str | None) -> float:
    with suppress(ValueError):
        if (seconds := inf if text is None else parse_duration(text)) > 0:
            return seconds
    problem = f"expected a time such as 10m; got '{text}'."
    raise BadJobError("bad_option", problem, "--exit-when-idle")


def allowed_cpus(text: str | None) -> set[int]:
    granted = os.sched_getaffinity(0)
    with suppress(ValueError):
        if (cpus := granted if text is None else set(parse_cpus(text))) and cpus <= granted:
            return cpus
    problem = f"expected a list such as 0-3,8 of the CPUs {sorted(granted)}; got '{text}'."
    raise BadJobError("bad_option", problem, "--cpus")


def software_folders(choices: list[str] | None) -> dict[str, list[Path]]:
    software: dict[str, list[Path]] = {}
    for choice in choices or []:
        name, _, text = choice.partition("=")
        if not re.fullmatch(SOFTWARE_PATTERN, name) or not text:
            raise BadJobError("bad_option", f"expected NAME=FOLDER; got {choice!r}.", "--software")
        folder = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 - Path's may raise
        if not os.path.isdir(folder) or os.pathsep in str(folder):  # noqa: PTH112 - never raises
            problem = f"{text!r} is not a folder, or has a '{os.pathsep}' in its path."
            raise BadJobError("bad_option", problem, "--software")
        software.setdefault(name, []).append(folder)
    return software


def node_labels(pairs: list[str] | None, software: dict[str, list[Path]]) -> dict[str, str]:
    labels = {f"{_SOFTWARE}{name}": "yes" for name in software}
    for pair in pairs or []:
        key, equals, value = pair.partition("=")
        if not equals or key.startswith(_SOFTWARE):
            problem = f"expected KEY=VALUE, with a key outside '{_SOFTWARE}'; got {pair!r}."
            raise BadJobError("bad_option", problem, "--label")
        labels[key] = value
    try:
        return TypeAdapter(Labels).validate_python(labels)
    except ValidationError as error:
        fault = explain(error.errors(include_url=False)[0])
        raise BadJobError("bad_option", fault.message, "--label") from None
