"""Requests with a token, whose failures come back as errors that say what to do."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from pydantic import BaseModel, ValidationError

from hepherd.domain.errors import BadJobError
from hepherd.domain.records import Problem


class RequestError(BadJobError):
    """A call to the service did not work. `code` is the service's own, if it sent one."""


class UnreachableError(RequestError):
    """The service did not answer, or cannot work just now; the same call may work later."""


class Connection:
    def __init__(self, url: str, token: str, timeout_seconds: float = 60) -> None:
        try:
            address = httpx.URL(url)
        except (httpx.InvalidURL, ValueError):
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            problem = f"'{url}' is not a URL such as http://127.0.0.1:8420."
            raise BadJobError("bad_option", problem)
        if not re.fullmatch("[!-~]+", token.strip()):
            raise BadJobError("bad_option", "a token is one word of ASCII characters.")
        self.url = url.rstrip("/")
        self._http = httpx.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=timeout_seconds,
            trust_env=address.host not in ("127.0.0.1", "::1", "localhost"),  # no proxy for these
        )

    def call[Reply: BaseModel](
        self, reply: type[Reply], method: str, path: str, **request: Any
    ) -> Reply:
        with self.stream(method, path, **request) as response:
            try:
                return reply.model_validate_json(response.read())
            except ValidationError:
                raise self._foreign(response) from None

    @contextmanager
    def stream(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **request) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except httpx.RequestError as error:
            message = f"no answer from {self.url} ({error}). Is 'hepherd up' running?"
            raise UnreachableError("unreachable", message) from None

    def _refusal(self, response: httpx.Response) -> RequestError:
        try:
            problem = Problem.model_validate_json(response.read())
        except ValidationError:
            return self._foreign(response)
        kind = UnreachableError if response.is_server_error else RequestError
        place = problem.place or ""
        return kind(problem.code, problem.detail.removeprefix(f"{place}: "), place)

    def _foreign(self, response: httpx.Response) -> RequestError:
        kind = UnreachableError if response.is_server_error else RequestError
        message = f"{self.url} does not answer as hepherd does (HTTP {response.status_code})."
        return kind("not_hepherd", message)
