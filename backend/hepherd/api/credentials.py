"""Routes for one's own credentials for remote inputs. None gives a secret back."""

from typing import Annotated

from fastapi import APIRouter, Path

from hepherd.api import access
from hepherd.api.inputs import Deployed
from hepherd.api.trail import Noted
from hepherd.domain.credentials import (
    CREDENTIAL_NAME_PATTERN,
    CredentialPage,
    NewCredential,
    StoredCredential,
)
from hepherd.services import credentials

router = APIRouter(prefix="/credentials", tags=["credentials"])

_Name = Annotated[str, Path(pattern=CREDENTIAL_NAME_PATTERN)]


@router.get("")
def list_credentials(deployment: Deployed, caller: access.Reader) -> CredentialPage:
    return credentials.list_own(deployment, caller)


@router.put("/{name}")
def store_credential(
    deployment: Deployed, caller: access.User, noted: Noted, name: _Name, new: NewCredential
) -> StoredCredential:
    """Adds or replaces it. Running jobs get a replacement that is for the same hosts."""
    stored = credentials.store(deployment, caller, name, new)
    noted.deed.detail = stored.model_dump_json(include={"kind", "hosts"})
    return stored


@router.delete("/{name}", status_code=204)
def delete_credential(deployment: Deployed, caller: access.Reader, name: _Name) -> None:
    """Running jobs lose it too."""
    credentials.delete(deployment, caller, name)
