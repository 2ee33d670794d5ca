"""Bearer tokens and X.509 proxies for remote inputs."""

import base64
import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Final, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from hepherd.domain.urls import HOST_FORMS, HOST_PATTERN

CREDENTIAL_NAME_PATTERN: Final = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"
MAX_CREDENTIALS: Final = 20
MAX_SECRET_CHARACTERS: Final = 32_768

type CredentialKind = Literal["token", "proxy"]

_Hosts = Annotated[
    list[Annotated[str, Field(pattern=HOST_PATTERN, max_length=260)]],
    Field(min_length=1, max_length=50, description=f"The servers that get it: {HOST_FORMS}."),
]
_TOKEN = re.compile(r"[!-~]+")
_PEM = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----\n[A-Za-z0-9+/=\n]+-----END \1-----")


class NewCredential(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    kind: CredentialKind
    hosts: _Hosts
    secret: str = Field(
        min_length=1,
        max_length=MAX_SECRET_CHARACTERS,
        repr=False,
        description="The bearer token, or the text of the proxy's file. It is never given back.",
    )


class StoredCredential(BaseModel):
    name: str
    kind: CredentialKind
    hosts: list[str]
    stored_at: AwareDatetime
    expires_at: AwareDatetime | None = Field(description="Null for a token that does not say.")
    usable: bool = Field(description="False once it has expired, or the server's key has changed.")


class CredentialPage(BaseModel):
    items: list[StoredCredential]
    next_cursor: str | None


class HandedCredential(BaseModel):
    """As a node gets it."""

    model_config = ConfigDict(hide_input_in_errors=True)

    name: str
    kind: CredentialKind
    hosts: list[str]
    secret: str = Field(repr=False)


def read_token(text: str) -> tuple[str, datetime | None]:
    """The token alone, and when it expires. A `ValueError` never quotes it."""
    token = text.removeprefix("\ufeff").strip().removeprefix("Bearer ")
    if not _TOKEN.fullmatch(token):
        raise ValueError("a bearer token is one word of ASCII characters.")
    with suppress(ValueError, TypeError, LookupError, OverflowError, OSError, RecursionError):
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        return token, datetime.fromtimestamp(claims["exp"], UTC)
    return token, None


def read_proxy(text: str) -> tuple[str, datetime]:
    """Likewise for a proxy, whose file has its certificate, its key, and then its issuers'."""
    from cryptography import x509
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    lines = "\n".join(line.strip() for line in text.splitlines())
    pem = "".join(f"{block[0]}\n" for block in _PEM.finditer(lines))
    with suppress(ValueError, TypeError, UnsupportedAlgorithm, x509.InvalidVersion):
        chain = x509.load_pem_x509_certificates(pem.encode())
        key = load_pem_private_key(pem.encode(), None, unsafe_skip_rsa_key_validation=True)
        if key.public_key() == chain[0].public_key():
            return pem, min(certificate.not_valid_after_utc for certificate in chain)
    raise ValueError(
        "a proxy is a certificate with its unencrypted key, in PEM, as voms-proxy-init writes it."
    )
