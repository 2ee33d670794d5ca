"""Finds this Unix user's bearer token and X.509 proxy, where grid tools look for them."""

import os
from pathlib import Path

from hepherd.domain.credentials import MAX_SECRET_CHARACTERS
from hepherd.domain.errors import BadJobError


def find_token() -> str | Path | None:
    """The token or its file, by WLCG's Bearer Token Discovery. What is empty is passed over."""
    if token := os.environ.get("BEARER_TOKEN", "").strip():
        return token
    name = f"bt_u{os.geteuid()}"
    named, folder = os.environ.get("BEARER_TOKEN_FILE"), os.environ.get("XDG_RUNTIME_DIR")
    files = [
        *([Path(named).absolute()] if named else []),
        *(_own(Path(each, name)) for each in (folder, "/tmp") if each),
    ]
    return next((file for file in files if file and _has_text(file)), None)


def find_proxy() -> Path | None:
    named = os.environ.get("X509_USER_PROXY")
    file = Path(named).absolute() if named else _own(Path(f"/tmp/x509up_u{os.geteuid()}"))
    return file if file and _has_text(file) else None


def read_secret(file: Path) -> str:
    """Stops just past the limit, which is enough to refuse it."""
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as text:
            return text.read(MAX_SECRET_CHARACTERS + 1)
    except OSError as error:
        raise BadJobError("bad_credential", f"cannot read '{file}': {error.strerror}.") from None


def _own(file: Path) -> Path | None:
    """Anyone can leave a file of that name in /tmp."""
    try:
        return file if file.stat().st_uid == os.geteuid() else None
    except OSError:
        return None


def _has_text(file: Path) -> bool:
    return os.path.isfile(file) and bool(read_secret(file).strip())  # noqa: PTH113 - never raises
