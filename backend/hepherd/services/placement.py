"""The control worker's passes: give up on silent nodes, and place waiting jobs."""

from datetime import timedelta

from hepherd.db import attempts, jobs, nodes
from hepherd.db.connection import now
from hepherd.db.tables import NodeRow
from hepherd.nudges import Nudges, node_queue
from hepherd.scheduling.first_fit import schedule
from hepherd.scheduling.snapshot import Demand, NodeRoom, Size, Start
from hepherd.services import lifecycle
from hepherd.services.database import Database

LEASE = timedelta(seconds=30)


def room_of(node: NodeRow) -> NodeRoom:
    total = Size(node.cores, node.memory_bytes)
    booked = Size(node.booked_cores, node.booked_memory_bytes)
    return NodeRoom(node.name, total, total - booked, node.online)


def reap(database: Database) -> None:
    """Takes offline the nodes whose lease has run out; by then they have stopped their jobs."""
    with database.transaction() as session:
        deadline = now(session) - LEASE
        for node in nodes.by_name(session, lock=True):
            if node.online and node.last_seen_at < deadline:
                lifecycle.take_offline(session, node, f"was silent for {LEASE.seconds} s")


def place(database: Database, nudges: Nudges) -> None:
    with database.transaction() as session:
        rooms = [room_of(node) for node in nodes.by_name(session, lock=True)]
        waiting = {job.id: job for job in jobs.lock_unplaced(session)}
        queue = [
            Demand(job.id, Size(job.cores, job.memory_bytes), job.priority, job.serial)
            for job in waiting.values()
        ]
        moment = now(session)
        given_work = set()
        for decision in schedule(queue, rooms):
            job = waiting[decision.job_id]
            if isinstance(decision, Start):
                attempts.open_next(session, job, decision.node, moment)
                job.waiting_reason = f"Starting on node {decision.node}."
                given_work.add(decision.node)
            else:
                job.waiting_reason = decision.reason
    for name in given_work:
        nudges.send(node_queue(name))
