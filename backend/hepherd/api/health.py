"""Routes for whatever supervises the API."""

from fastapi import APIRouter, Depends
from pydantic import BaseModel

from hepherd import __version__
from hepherd.api import access
from hepherd.api.inputs import Deployed

router = APIRouter(tags=["health"], dependencies=[Depends(access.anyone)])


class Health(BaseModel):
    status: str = "ok"
    version: str = __version__


@router.get("/healthz")
async def check_alive() -> Health:
    return Health()


@router.get("/readyz")
def check_ready(deployment: Deployed) -> Health:
    """503 unless the database answers and has this version's schema."""
    deployment.database.check_ready()
    return Health()
