"""An owner's credentials, as files for the fetcher of one attempt or probe."""

import hashlib
import json
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hepherd.domain.credentials import HandedCredential
from hepherd.runtime.fetcher import Offer


class Wallet:
    def __init__(self, credentials: Sequence[HandedCredential]) -> None:
        self._credentials = credentials
        self._lock = threading.Lock()
        self._written: dict[Path, str | None] = {}

    def lay_out(self, folder: Path) -> list[Offer]:
        """No job may be able to read `folder`, and it must go with the fetcher."""
        offers = []
        with self._lock:
            for credential in self._credentials:
                file = folder / _file_name(credential)
                self._write(file, credential.secret)
                offers += [
                    Offer(host, token_file=str(file))
                    if credential.kind == "token"
                    else Offer(host, proxy_file=str(file))
                    for host in credential.hosts
                ]
        return offers

    def renew(self, credentials: Sequence[HandedCredential]) -> None:
        """From any thread. Of those that are laid out, one that is not among these is removed."""
        with self._lock:
            self._credentials = credentials
            secrets = {_file_name(credential): credential.secret for credential in credentials}
            for file, secret in self._written.items():
                if secrets.get(file.name) != secret:
                    with suppress(OSError):  # the fetcher has ended; or the next call tries again
                        self._write(file, secrets.get(file.name))

    def _write(self, file: Path, secret: str | None) -> None:
        if secret is None:
            file.unlink(missing_ok=True)
        else:
            draft = file.with_suffix(".new")
            with open(draft, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as text:
                text.write(secret)
            draft.replace(file)
        self._written[file] = secret


def _file_name(credential: HandedCredential) -> str:
    """A replacement for other hosts is another file, which the old hosts are not offered."""
    scope = json.dumps([credential.name, credential.kind, credential.hosts])
    return hashlib.sha256(scope.encode()).hexdigest()[:32]
