"""Puts the routes together."""

from fastapi import FastAPI
from fastapi.routing import APIRoute
from pydantic.alias_generators import to_camel

from hepherd import __version__
from hepherd.api import (
    accounts,
    credentials,
    data,
    health,
    job_files,
    jobs,
    live,
    login_links,
    logins,
    logs,
    metrics,
    nodes,
    outputs,
    pages,
    problems,
    progress,
    tokens,
    uploads,
)
from hepherd.api.body_limit import LimitBodies
from hepherd.api.headers import DefaultHeaders
from hepherd.api.trail import RecordChanges


def create_app() -> FastAPI:
    """Before it serves, the app needs `state.deployment` and `state.tokens`."""
    app = FastAPI(
        title="hepherd",
        summary="Multicore particle-physics event jobs.",
        version=__version__,
        openapi_url=None,  # `pages` serves it, under an access rule like every other route
        generate_unique_id_function=_operation_id,
        responses=problems.DOCUMENTED,
    )
    app.state.public_url = app.state.oidc = None
    app.state.is_stopping = lambda: False
    for router in (
        jobs.router,
        progress.router,
        live.router,
        job_files.router,
        data.router,
        outputs.router,
        logs.router,
        uploads.router,
        nodes.router,
        nodes.internal,
        logins.router,
        tokens.router,
        credentials.router,
        accounts.router,
    ):
        app.include_router(router, prefix="/api/v1")
    app.include_router(health.router)
    app.include_router(metrics.router)
    app.include_router(login_links.router)
    app.include_router(pages.router)
    app.add_middleware(LimitBodies)
    app.add_middleware(RecordChanges)
    app.add_middleware(DefaultHeaders)
    app.add_middleware(metrics.TimeRequests)
    problems.install(app)
    return app


def _operation_id(route: APIRoute) -> str:
    return to_camel(route.name)
