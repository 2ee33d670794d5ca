"""Routes about nodes, and the routes that nodes call."""

from urllib.parse import urlsplit

from fastapi import APIRouter, Depends
from pydantic import BaseModel, ValidationError

from hepherd.api import access
from hepherd.api.inputs import Deployed, NodeBody
from hepherd.domain.heartbeat import Admission, Heartbeat, Orders, Registration
from hepherd.domain.records import NodePage
from hepherd.domain.validation import explain
from hepherd.services import nodes

router = APIRouter(tags=["nodes"], dependencies=[Depends(access.users)])
internal = APIRouter(
    prefix="/internal", include_in_schema=False, dependencies=[Depends(access.nodes)]
)


class ScrapeTarget(BaseModel):
    targets: list[str]
    labels: dict[str, str]


@router.get("/nodes")
def list_nodes(deployment: Deployed) -> NodePage:
    return NodePage(items=nodes.list_nodes(deployment), next_cursor=None)


@internal.post("/registrations")
def register_node(deployment: Deployed, body: NodeBody) -> Admission:
    return nodes.register(deployment, _parse(Registration, body))


@internal.post("/heartbeats")
def hear_heartbeat(deployment: Deployed, body: NodeBody) -> Orders:
    return nodes.hear(deployment, _parse(Heartbeat, body))


@internal.get("/scrape-targets")
def list_scrape_targets(deployment: Deployed) -> list[ScrapeTarget]:
    """In the form of Prometheus's `http_sd`."""
    return [
        ScrapeTarget(targets=[urlsplit(node.metrics_url).netloc], labels={"node": node.name})
        for node in nodes.list_nodes(deployment)
        if node.online
    ]


def _parse[Message: BaseModel](model: type[Message], body: bytes) -> Message:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise explain(error.errors(include_url=False)[0]) from None
