"""Routes for the files that users send with their jobs."""

from fastapi import APIRouter

router = APIRouter(tags=["uploads"])
