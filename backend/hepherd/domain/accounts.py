"""What clients and the API say to each other about accounts."""

from datetime import datetime
from typing import Annotated, Final

from pydantic import BaseModel, ConfigDict, Field

from hepherd.domain.callers import Role
from hepherd.domain.records import Page

# A name is also the name of the user's folders.
MAX_NAME_LENGTH: Final = 32
USER_NAME_PATTERN: Final = rf"^[a-z][a-z0-9._-]{{0,{MAX_NAME_LENGTH - 1}}}$"
SUBJECT_PATTERN: Final = r"^[ -~]{1,255}$"
LEAST_PASSWORD_LENGTH: Final = 12

UserName = Annotated[str, Field(pattern=USER_NAME_PATTERN)]
GivenPassword = Annotated[str, Field(max_length=1000, repr=False)]
_Password = Annotated[str, Field(min_length=LEAST_PASSWORD_LENGTH, max_length=1000)]
_Subject = Annotated[str, Field(pattern=SUBJECT_PATTERN)]
_Share = Annotated[float, Field(ge=0.001, le=1_000_000)]
_Cores = Annotated[int, Field(ge=0, le=10**9)]
_Bytes = Annotated[int, Field(ge=0, le=2**60)]
_Priority = Annotated[int, Field(ge=-1000, le=1000)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)


class Account(BaseModel):
    name: str
    role: Role
    disabled: bool
    share: float = Field(description="Its weight in fair share.")
    max_cores: int | None = Field(description="Booked at once, over all its jobs; null: no limit.")
    max_memory_bytes: int | None = Field(description="Likewise.")
    max_priority: int = Field(description="A higher priority only orders its own jobs.")
    has_password: bool
    oidc_subject: str | None = Field(description="Who it is to the OIDC provider.")
    created_at: datetime


class AccountPage(Page[Account]):
    """By name."""


class NewAccount(Request):
    name: UserName
    role: Role = Role.USER
    password: _Password | None = Field(default=None, repr=False)
    oidc_subject: _Subject | None = None
    share: _Share = 1
    max_cores: _Cores | None = None
    max_memory_bytes: _Bytes | None = None
    max_priority: _Priority = 0


class AccountChange(Request):
    """What is left out stays. Null lifts a quota or unlinks the subject; else it is ignored."""

    role: Role | None = None
    disabled: bool | None = None
    oidc_subject: _Subject | None = None
    share: _Share | None = None
    max_cores: _Cores | None = None
    max_memory_bytes: _Bytes | None = None
    max_priority: _Priority | None = None


class PasswordChange(Request):
    password: _Password = Field(repr=False)
    current_password: GivenPassword = Field(default="", description="An admin needs none.")


class Standing(BaseModel):
    name: str
    share: float
    usage_core_seconds: float = Field(description="Of attempts that have ended; halves each day.")
    booked_cores: int
    waiting_cores: int
    max_cores: int | None


class StandingPage(Page[Standing]):
    """Least usage for its share first."""


class AuditEntry(BaseModel):
    at: datetime
    user: str | None = Field(description="Null for a node, or for a login to no known account.")
    token_id: str | None = Field(description="Of the token or session that was used.")
    address: str
    action: str = Field(description="The route's name, such as `cancel_job`.")
    target: str = Field(description="The path of what was made or asked for.")
    detail: str
    status: int = Field(description="The answer's HTTP status.")
    code: str | None = Field(description="The error's, if it was refused.")


class AuditPage(Page[AuditEntry]):
    """Newest first."""
