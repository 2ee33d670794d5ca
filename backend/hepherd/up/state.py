"""The folder in which `hepherd up` keeps everything."""

import fcntl
import json
import os
import secrets
import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from hepherd.domain.errors import BadJobError

_LEFTOVER_SECONDS = 30


class Secrets(BaseModel):
    """`secrets.json`, whose version is that of the whole folder."""

    version: Literal[1]
    token: str = Field(repr=False)
    node_token: str = Field(repr=False)
    postgres_password: str = Field(repr=False)
    redis_password: str = Field(repr=False)


class StateFolder:
    """Making one claims the folder for the life of this process.

    Every part inherits `parts_lock`. After `up` is killed, the next one waits on it until the old
    parts have stopped.
    """

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock("up.lock", 0, "another 'hepherd up' is using it")
            self.parts_lock = self._lock(
                "parts.lock", _LEFTOVER_SECONDS, "processes of an earlier 'hepherd up' still run"
            )
            self.withdraw()
            self.secrets = self._secrets()
            self.logs = self.folder("logs")
        except OSError as error:
            raise self._unusable(str(error.strerror)) from None

    def folder(self, name: str) -> Path:
        (self.path / name).mkdir(mode=0o700, exist_ok=True)
        return self.path / name

    def write(self, name: str, text: str) -> Path:
        """Writes a file that only its owner can read, and that is never seen half written."""
        draft = self.path / f".{name}.new"
        with open(draft, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        return draft.replace(self.path / name)

    def credential_key_file(self) -> Path:
        """It is made once: with another key, no stored credential can be read."""
        file = self.path / "credential-key"
        return file if file.exists() else self.write(file.name, secrets.token_hex(32))

    def announce(self, **addresses: str) -> None:
        """Writes `client.json`, which exists only while the service is ready."""
        content = {"version": 1, "token": self.secrets.token, **addresses}
        self.write("client.json", json.dumps(content, indent=2) + "\n")

    def withdraw(self) -> None:
        (self.path / "client.json").unlink(missing_ok=True)

    def _lock(self, name: str, patience_seconds: float, holder: str) -> int:
        descriptor = os.open(self.path / name, os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + patience_seconds
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return descriptor
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise self._unusable(holder) from None
                time.sleep(0.1)

    def _secrets(self) -> Secrets:
        file = self.path / "secrets.json"
        if not file.exists():
            if (self.path / "postgres").exists():
                raise self._unusable("it has a database, but no secrets.json with its password")
            fresh = {name: secrets.token_hex(24) for name in Secrets.model_fields}
            self.write(file.name, json.dumps(fresh | {"version": 1}, indent=2) + "\n")
        try:
            return Secrets.model_validate_json(file.read_bytes())
        except ValidationError:
            raise self._unusable("secrets.json is damaged, or from a newer hepherd") from None

    def _unusable(self, cause: str) -> BadJobError:
        problem = f"cannot use the state folder '{self.path}': {cause}. Choose another --state."
        return BadJobError("state_unusable", problem)
