"""Why the service turns down a well-formed request."""

from hepherd.domain.errors import HepherdError


class UnauthenticatedError(HepherdError):
    """The caller is not known."""


class ForbiddenError(HepherdError):
    """The caller is known, and may not do this."""


class NotFoundError(HepherdError):
    """The job or file does not exist."""


class ConflictError(HepherdError):
    """The request does not suit the present state."""


class ThrottledError(HepherdError):
    """The caller has tried too often; the same call may work after `retry_seconds`."""

    def __init__(self, code: str, message: str, retry_seconds: int) -> None:
        super().__init__(code, message)
        self.retry_seconds = retry_seconds
