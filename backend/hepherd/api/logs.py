"""Routes for a job's logs."""

from fastapi import APIRouter

router = APIRouter(tags=["logs"])
