"""Encrypts what the service must be able to read again, with a key that is not in the database."""

import hmac
import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_VERSION = b"\x01"  # then a nonce, and AES-256-GCM's output
_NONCE_BYTES = 12


class Vault:
    """A secret opens only under the `label` that it was sealed with."""

    def __init__(self, key: str) -> None:
        self._cipher = AESGCM(hmac.digest(key.encode(), b"hepherd credentials", "sha256"))

    def seal(self, secret: str, label: str) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return _VERSION + nonce + self._cipher.encrypt(nonce, secret.encode(), label.encode())

    def open(self, sealed: bytes, label: str) -> str | None:
        """None with another key or label."""
        version, nonce, rest = sealed[:1], sealed[1:][:_NONCE_BYTES], sealed[1 + _NONCE_BYTES :]
        try:
            if version == _VERSION:
                return self._cipher.decrypt(nonce, rest, label.encode()).decode()
        except (InvalidTag, ValueError):
            pass
        return None
