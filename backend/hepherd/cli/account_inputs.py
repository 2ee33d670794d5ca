"""What the commands for accounts read. A secret is never an argument, which anyone could see."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from hepherd.domain.errors import BadJobError

if TYPE_CHECKING:
    from pydantic import BaseModel

    from hepherd.client.accounts import AccountsClient

PasswordStdin = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password from standard input.")
]

_MAX_LINE_BYTES = 8000
_OPTIONS = {
    "owner": "--user",
    "nodes": "--node-name",
    "oidc_subject": "--oidc-subject",
    "share": "--share",
    "max_cores": "--max-cores",
    "max_memory_bytes": "--max-memory",
    "max_priority": "--max-priority",
}


def connect() -> "AccountsClient":
    from hepherd.client.accounts import AccountsClient
    from hepherd.client.settings import default_connection

    return AccountsClient(default_connection())


def secret(prompt: str, from_stdin: bool, twice: bool = False) -> str:
    """One line of standard input, or what is typed unseen at the terminal."""
    if from_stdin and not sys.stdin.isatty():
        try:
            return sys.stdin.buffer.readline(_MAX_LINE_BYTES).decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            raise BadJobError("bad_option", "standard input is not UTF-8 text.") from None
    if not sys.stdin.isatty():
        problem = "there is no terminal to ask at: pipe the password in, with --password-stdin."
        raise BadJobError("bad_option", problem)
    return str(typer.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))


def checked[Model: "BaseModel"](model: type[Model], **fields: object) -> Model:
    """A refusal names the option, and never repeats the value, which may be a secret."""
    from pydantic import ValidationError

    from hepherd.domain.accounts import MAX_NAME_LENGTH, USER_NAME_PATTERN

    try:
        return model(**fields)
    except ValidationError as error:
        first = error.errors()[0]
    field, bounds = str(first["loc"][0]), first.get("ctx", {})
    place = _OPTIONS.get(field, field)
    if bounds.get("pattern") == USER_NAME_PATTERN:
        problem = (
            f"expected up to {MAX_NAME_LENGTH} lower-case letters, digits and ._-, "
            "starting with a letter."
        )
    elif field == "lifetime_seconds":
        place = "--expires"
        problem = f"at most {bounds['le'] // 86400}d." if "le" in bounds else "at least 1s."
    else:
        problem = re.sub("^(String|Input) ", "it ", first["msg"]) + "."
    raise BadJobError("bad_option", problem, place)
