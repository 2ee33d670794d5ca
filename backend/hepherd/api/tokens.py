"""Routes for tokens and sessions."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response

from hepherd.api import access
from hepherd.api.inputs import Cursor, Deployed, Limit
from hepherd.api.site import ThisSite
from hepherd.api.trail import Draft, Noted
from hepherd.domain.refusals import ConflictError
from hepherd.domain.tokens import TOKEN_ID_PATTERN, IssuedToken, NewNodeToken, NewToken, TokenPage
from hepherd.services import tokens

router = APIRouter(tags=["tokens"])


@router.get("/tokens")
def list_tokens(
    deployment: Deployed,
    caller: access.Reader,
    all: Annotated[bool, Query(description="Everyone's and the nodes', for an admin.")] = False,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> TokenPage:
    """One's own tokens and browser sessions."""
    return tokens.search(deployment.database, caller, all, int(cursor) if cursor else None, limit)


@router.post("/tokens", status_code=201)
def create_token(
    deployment: Deployed, caller: access.Reader, noted: Noted, wanted: NewToken
) -> IssuedToken:
    """It can do whatever its owner's role allows at the time."""
    return _noting(noted, tokens.create(deployment.database, caller, wanted))


@router.post("/node-tokens", status_code=201)
def create_node_token(
    deployment: Deployed, _caller: access.Admin, noted: Noted, wanted: NewNodeToken
) -> IssuedToken:
    """It can only register nodes, report for them, and read metrics."""
    return _noting(noted, tokens.create_for_nodes(deployment.database, wanted))


@router.delete("/tokens/{id}", status_code=204)
def revoke_token(
    deployment: Deployed, caller: access.Reader, id: Annotated[str, Path(pattern=TOKEN_ID_PATTERN)]
) -> None:
    """One's own; anyone's for an admin."""
    tokens.revoke(deployment.database, caller, id)


@router.post("/logout", status_code=204)
def log_out(
    deployment: Deployed,
    caller: access.Reader,
    site: ThisSite,
    noted: Noted,
    request: Request,
    response: Response,
) -> None:
    """Revokes the token or session that this request came with."""
    if noted.deed.token_id is not None:
        tokens.revoke(deployment.database, caller, noted.deed.token_id)
    elif "authorization" in request.headers:
        message = "the token in the server's --token-file ends only when that file is changed."
        raise ConflictError("not_revocable", message)
    site.set_session(response, "")


def _noting(draft: Draft, issued: IssuedToken) -> IssuedToken:
    draft.deed.detail = issued.model_dump_json(include={"id", "name", "owner", "nodes"})
    return issued
