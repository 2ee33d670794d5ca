"""What clients and the API say to each other about tokens and logging in."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Final

from pydantic import BaseModel, Field

from hepherd.domain.accounts import GivenPassword, Request, UserName
from hepherd.domain.records import Page

_DAY_SECONDS: Final = 86400
LOGIN_SECONDS: Final = 30 * _DAY_SECONDS
TOKEN_ID_PATTERN: Final = r"^[0-9a-f]{12}$"

_TokenName = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]{1,100}$")]
_NodeGlob = Annotated[str, Field(pattern=r"^[A-Za-z0-9._*-]{1,100}$")]


class TokenKind(StrEnum):
    API = "api"
    SESSION = "session"  # a browser's cookie
    NODE = "node"


class Token(BaseModel):
    id: str
    name: str
    kind: TokenKind
    owner: str | None = Field(description="Null for a node token, which is the service's.")
    nodes: list[str] = Field(description="The names that a node token may report as; empty: any.")
    created_at: datetime
    expires_at: datetime
    last_used_at: datetime | None = Field(description="To the minute.")


class IssuedToken(Token):
    token: str = Field(repr=False, description="Shown only this once.")


class TokenPage(Page[Token]):
    """Newest first."""


class NewToken(Request):
    name: _TokenName
    lifetime_seconds: Annotated[int, Field(ge=1, le=366 * _DAY_SECONDS)] = 90 * _DAY_SECONDS
    owner: UserName | None = Field(default=None, description="An admin may name another user.")


class NewNodeToken(Request):
    name: _TokenName
    lifetime_seconds: Annotated[int, Field(ge=1, le=3660 * _DAY_SECONDS)] = 365 * _DAY_SECONDS
    nodes: list[_NodeGlob] = Field(default=[], max_length=100, description="May hold `*`.")


class LoginMethods(BaseModel):
    oidc: str | None = Field(description="The provider's label, if there is one.")


class PasswordLogin(Request):
    name: Annotated[str, Field(max_length=1000)]
    password: GivenPassword


class TokenLogin(PasswordLogin):
    token_name: _TokenName = "login"


class NewLoginCode(Request):
    token_name: _TokenName = "login"


class LoginCode(BaseModel):
    code: str = Field(description="For a person to type at /approve.")
    secret: str = Field(repr=False, description="Collects the token, once the code is approved.")
    expires_at: datetime


class CodeApproval(Request):
    code: Annotated[str, Field(pattern=r"^[ -~]{1,30}$")]


class ApprovedLogin(BaseModel):
    token_name: str
    address: str = Field(description="From which the code was asked for.")


class CodeCollection(Request):
    secret: Annotated[str, Field(pattern=r"^[!-~]{1,100}$", repr=False)]


class CollectedLogin(BaseModel):
    token: IssuedToken | None = Field(description="Null until the code is approved.")
