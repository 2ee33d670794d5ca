"""Routes about nodes, and the routes that nodes call."""

from urllib.parse import urlsplit

from fastapi import APIRouter, Depends
from pydantic import BaseModel, ValidationError

from hepherd.api import access
from hepherd.api.inputs import Deployed, NodeBody
from hepherd.domain.heartbeat import Admission, Heartbeat, Orders, Registration
from hepherd.domain.records import BookingPage, Node, NodePage
from hepherd.domain.validation import explain
from hepherd.services import heartbeats, nodes

router = APIRouter(tags=["nodes"])
internal = APIRouter(
    prefix="/internal", include_in_schema=False, dependencies=[Depends(access.nodes)]
)


class ScrapeTarget(BaseModel):
    targets: list[str]
    labels: dict[str, str]


@router.get("/nodes")
def list_nodes(deployment: Deployed, _caller: access.Reader) -> NodePage:
    return NodePage(items=nodes.list_nodes(deployment), next_cursor=None)


@router.get("/bookings")
def list_bookings(deployment: Deployed, caller: access.Reader) -> BookingPage:
    """Who holds each node's cores and memory."""
    return BookingPage(items=nodes.list_bookings(deployment, caller), next_cursor=None)


@router.post("/nodes/{name}/cordon")
def cordon_node(deployment: Deployed, _caller: access.Admin, name: str) -> Node:
    """It is given no new task, also after it restarts. What runs there goes on."""
    return nodes.cordon(deployment, name, cordoned=True)


@router.post("/nodes/{name}/uncordon")
def uncordon_node(deployment: Deployed, _caller: access.Admin, name: str) -> Node:
    return nodes.cordon(deployment, name, cordoned=False)


@router.post("/nodes/{name}/drain")
def drain_node(deployment: Deployed, _caller: access.Admin, name: str) -> Node:
    """Cordons it. Its jobs checkpoint and resume elsewhere; `command` jobs are left to finish."""
    return nodes.drain(deployment, name)


@router.delete("/nodes/{name}", status_code=204)
def forget_node(deployment: Deployed, _caller: access.Admin, name: str) -> None:
    """Takes an offline node off the list, so that no job waits for it. 409 if it is online."""
    nodes.forget(deployment, name)


@internal.post("/registrations")
def register_node(deployment: Deployed, body: NodeBody) -> Admission:
    return heartbeats.register(deployment, _parse(Registration, body))


@internal.post("/heartbeats")
def hear_heartbeat(deployment: Deployed, body: NodeBody) -> Orders:
    return heartbeats.hear(deployment, _parse(Heartbeat, body))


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
