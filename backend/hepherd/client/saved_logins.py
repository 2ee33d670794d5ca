"""The tokens that `hepherd login` keeps, each under the URL that it came from."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from hepherd.domain.errors import BadJobError


class SavedLogin(BaseModel):
    user: str
    token: str = Field(repr=False)


class SavedLogins(BaseModel):
    """`current` is the URL of the latest login."""

    version: Literal[1] = 1
    current: str | None = None
    logins: dict[str, SavedLogin] = {}


def file() -> Path:
    folder = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    return (folder if folder.is_absolute() else Path.home() / ".config") / "hepherd" / "logins.json"


def read() -> SavedLogins:
    try:
        return SavedLogins.model_validate_json(file().read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return SavedLogins()
    except OSError as error:
        raise _unusable(str(error.strerror)) from None
    except ValidationError:
        raise _unusable("it is damaged, or from a newer hepherd; remove it and log in") from None


@contextmanager
def changing() -> Iterator[SavedLogins]:
    """The file is replaced whole, and only its owner can ever read it."""
    folder = file().parent
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (folder / ".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            saved = read()
            yield saved
            with tempfile.NamedTemporaryFile("w", dir=folder, delete_on_close=False) as draft:
                draft.write(saved.model_dump_json(indent=2) + "\n")
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(file())
    except OSError as error:
        raise _unusable(str(error.strerror)) from None


def _unusable(cause: str) -> BadJobError:
    return BadJobError("bad_login_file", f"cannot use '{file()}': {cause}.")
