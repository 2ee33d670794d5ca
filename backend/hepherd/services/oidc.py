"""The relying party of OpenID Connect: the authorization code flow, with PKCE."""

import hmac
import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Semaphore
from typing import Any

import httpx
from authlib.common.errors import AuthlibBaseError
from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import BaseModel

from hepherd.domain.accounts import SUBJECT_PATTERN
from hepherd.domain.callers import Role
from hepherd.domain.refusals import ThrottledError, UnauthenticatedError
from hepherd.listener import LOOPBACK
from hepherd.services.database import UnavailableError

LOCAL_HOSTS = (LOOPBACK, "::1", "localhost")

_ALGORITHMS = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_LEEWAY_SECONDS = 60
_METADATA_SECONDS = 3600

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Person:
    """`nickname` is theirs to choose, so it only suggests a name for a new account."""

    issuer: str
    subject: str
    nickname: str


@dataclass(frozen=True)
class OidcSettings:
    issuer: str
    client_id: str
    client_secret: str | None = field(repr=False)
    redirect_url: str
    label: str
    new_role: Role | None


class _Metadata(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


def state_of(seed: str) -> str:
    return _derived(seed, "state")


class Provider:
    """A login's state, nonce and verifier all come from a seed that only its browser holds.

    So any API can finish a login that another began, and a visitor causes nothing to be stored.
    """

    def __init__(self, settings: OidcSettings) -> None:
        self.settings = settings
        self._cached: tuple[float, _Metadata] | None = None
        self._calls = Semaphore(10)  # a provider that hangs must not take all the API's threads

    def authorization_url(self, seed: str) -> str:
        with self._talking() as http:
            url: str = prepare_grant_uri(
                self._metadata(http).authorization_endpoint,
                self.settings.client_id,
                "code",
                redirect_uri=self.settings.redirect_url,
                scope="openid profile email",
                state=state_of(seed),
                nonce=_derived(seed, "nonce"),
                code_challenge=create_s256_code_challenge(_derived(seed, "verifier")),
                code_challenge_method="S256",
            )
        return url

    def identify(self, seed: str, code: str) -> Person:
        with self._talking() as http:
            metadata = self._metadata(http)
            granted = self._exchange(http, metadata, seed, code)
            keys = KeySet.import_key_set(http.get(metadata.jwks_uri).raise_for_status().json())
            claims = self._verified(granted, keys, seed)
            nickname = _nickname(claims)
            if not nickname and metadata.userinfo_endpoint:
                headers = {"Authorization": f"Bearer {granted['access_token']}"}
                answer = http.get(metadata.userinfo_endpoint, headers=headers)
                if answer.is_success and "json" in answer.headers.get("content-type", ""):
                    nickname = _nickname(answer.json())
        return Person(metadata.issuer, claims["sub"], nickname)

    def _metadata(self, http: httpx.Client) -> _Metadata:
        if self._cached is None or time.monotonic() - self._cached[0] > _METADATA_SECONDS:
            url = f"{self.settings.issuer.rstrip('/')}/.well-known/openid-configuration"
            metadata = _Metadata.model_validate_json(http.get(url).raise_for_status().content)
            if metadata.issuer != self.settings.issuer:
                raise ValueError(f"it calls itself {metadata.issuer!r}: correct --oidc-issuer")
            self._cached = time.monotonic(), metadata
        return self._cached[1]

    def _exchange(self, http: httpx.Client, metadata: _Metadata, seed: str, code: str) -> Any:
        takes_basic = "client_secret_basic" in metadata.token_endpoint_auth_methods_supported
        method = "client_secret_basic" if takes_basic else "client_secret_post"
        secret = self.settings.client_secret
        body = prepare_token_request(
            "authorization_code",
            redirect_uri=self.settings.redirect_url,
            code=code,
            code_verifier=_derived(seed, "verifier"),
        )
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        auth = ClientAuth(self.settings.client_id, secret, method if secret else "none")
        url, headers, body = auth.prepare("POST", metadata.token_endpoint, form, body)
        answer = http.post(url, headers=headers, content=body)
        if answer.is_client_error:
            raise _refusal(f"its token endpoint answered {answer.text[:300]!r}")
        return answer.raise_for_status().json()

    def _verified(self, granted: Any, keys: KeySet, seed: str) -> dict[str, Any]:
        registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        try:
            token = jwt.decode(granted["id_token"], keys, registry=registry)
            expected = {
                "client_id": self.settings.client_id,
                "nonce": _derived(seed, "nonce"),
                "access_token": granted["access_token"],
            }
            options: Any = {"iss": {"values": [self.settings.issuer]}}
            claims = CodeIDToken(token.claims, token.header, options, expected)
            claims.validate(leeway=_LEEWAY_SECONDS)
        except (JoseError, AuthlibBaseError) as error:
            raise _refusal(f"its ID token is not valid: {error!r}") from None
        if not re.fullmatch(SUBJECT_PATTERN, claims["sub"]):
            raise _refusal("its subject is not from 1 to 255 ASCII characters")
        return dict(claims)

    @contextmanager
    def _talking(self) -> Iterator[httpx.Client]:
        is_local = httpx.URL(self.settings.issuer).host in LOCAL_HOSTS
        if not self._calls.acquire(blocking=False):
            raise ThrottledError("busy", "too many logins at once: try again in a moment.", 1)
        try:
            with httpx.Client(timeout=10, trust_env=not is_local) as http:
                yield http
        except (httpx.HTTPError, JoseError, KeyError, TypeError, ValueError) as error:
            _log.warning("cannot use the OIDC provider %s: %r", self.settings.issuer, error)
            message = f"{self.settings.label} does not answer as it should; the log says why."
            raise UnavailableError("oidc_unavailable", message) from None
        finally:
            self._calls.release()


def _derived(seed: str, purpose: str) -> str:
    return hmac.digest(seed.encode(), purpose.encode(), "sha256").hex()


def _nickname(claims: dict[str, Any]) -> str:
    return str(claims.get("preferred_username") or claims.get("email") or "")


def _refusal(cause: str) -> UnauthenticatedError:
    _log.warning("refused an OIDC login: %s", cause)
    message = "the provider did not confirm this login: start again. The service's log says why."
    return UnauthenticatedError("oidc_refused", message)
