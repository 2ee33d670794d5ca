"""What the commands for the parts of `hepherd up` share.

URLs that hold passwords come from the environment, as anyone can read a command line.
"""

import logging
import os
import re
from pathlib import Path

from hepherd.domain.errors import BadJobError

PANEL = "Run the service"
DATABASE = "HEPHERD_DATABASE_URL"
BROKER = "HEPHERD_BROKER_URL"


def start_logging() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    for chatty in ("alembic", "celery", "httpx"):
        logging.getLogger(chatty).setLevel(logging.WARNING)


def secret(variable: str) -> str:
    if value := os.environ.get(variable):
        return value
    raise BadJobError("bad_option", f"set {variable}; or use 'hepherd up', which does.")


def read_token(file: Path) -> str:
    try:
        token = file.read_bytes().strip()
    except OSError as error:
        raise BadJobError("bad_option", f"cannot read '{file}': {error.strerror}.") from None
    if not re.fullmatch(rb"[!-~]{16,1000}", token):
        problem = f"'{file}' must hold a token: one word of at least 16 ASCII characters."
        raise BadJobError("bad_option", problem)
    return token.decode()
