"""Tries each Python statement that it is given, and prints as JSON which of them worked."""

import json
import os
import socket
import sys
from pathlib import Path


def connect(address):
    with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as link:
        link.connect(address)


def works(statement):
    try:
        exec(statement, {"os": os, "Path": Path, "connect": connect})
    except PermissionError:
        return False
    return True


if __name__ == "__main__":
    print(json.dumps({name: works(code) for name, code in json.loads(sys.argv[1]).items()}))
