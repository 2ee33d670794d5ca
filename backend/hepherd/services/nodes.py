"""Admits nodes, hears their heartbeats, and lists them."""

from sqlalchemy.orm import Session

from hepherd.db import jobs, nodes, samples
from hepherd.db.connection import now
from hepherd.db.tables import JobRow
from hepherd.domain.heartbeat import (
    Admission,
    Assignment,
    AttemptReport,
    Heartbeat,
    Orders,
    Registration,
)
from hepherd.domain.records import Node
from hepherd.domain.refusals import ConflictError
from hepherd.domain.states import JobState
from hepherd.domain.telemetry import Finished
from hepherd.nudges import CONTROL_QUEUE
from hepherd.services import lifecycle
from hepherd.services.deployment import Deployment
from hepherd.services.placement import LEASE


def list_nodes(deployment: Deployment) -> list[Node]:
    with deployment.database.transaction() as session:
        return [
            Node(
                name=node.name,
                online=node.online,
                cores=node.cores,
                free_cores=node.cores - node.booked_cores if node.online else 0,
                memory_bytes=node.memory_bytes,
                free_memory_bytes=(
                    node.memory_bytes - node.booked_memory_bytes if node.online else 0
                ),
                metrics_url=node.metrics_url,
                last_seen_at=node.last_seen_at,
            )
            for node in nodes.by_name(session)
        ]


def register(deployment: Deployment, registration: Registration) -> Admission:
    """A node starts empty, so whatever ran under its name before is lost."""
    with deployment.database.transaction() as session:
        node = nodes.lock_or_add(session, registration.name)
        lifecycle.take_offline(session, node, "restarted")
        node.cores = registration.cores
        node.memory_bytes = registration.memory_bytes
        node.metrics_url = registration.metrics_url
        node.online = True
        node.epoch += 1
        node.sequence = 0
        node.last_seen_at = now(session)
        admission = Admission(epoch=node.epoch)
    deployment.nudges.send(CONTROL_QUEUE)
    return admission


def hear(deployment: Deployment, heartbeat: Heartbeat) -> Orders:
    """Only the attempt that holds a job's reservation can change the job; others are ignored."""
    with deployment.database.transaction() as session:
        node = nodes.lock(session, heartbeat.name)
        if node is None or node.epoch != heartbeat.epoch:
            message = f"another node has registered as '{heartbeat.name}': give each its own name."
            raise ConflictError("node_replaced", message)
        if heartbeat.sequence <= node.sequence:
            raise ConflictError("stale_heartbeat", "a later heartbeat has already come.")
        room_changed = not node.online
        node.online = True
        node.sequence = heartbeat.sequence
        node.last_seen_at = now(session)

        reports = {(report.job_id, report.number): report for report in heartbeat.attempts}
        run = []
        for job in jobs.lock_placed(session, node.name):
            if report := reports.get((job.id, job.attempt)):
                _record(session, job, report)
            elif job.cancel_requested or job.state is JobState.RUNNING:
                lifecycle.lose(session, job, "lost track of it")
            if job.state.terminal:
                room_changed = True
            elif not job.cancel_requested and not heartbeat.leaving:
                run.append(_assignment(deployment, job))
        if heartbeat.leaving:
            lifecycle.take_offline(session, node, "was stopped")
    if room_changed or heartbeat.leaving:
        deployment.nudges.send(CONTROL_QUEUE)
    return Orders(run=run, lease_seconds=LEASE.total_seconds())


def _record(session: Session, job: JobRow, report: AttemptReport) -> None:
    if report.started_at is not None and job.state is JobState.QUEUED:
        job.state = job.state.to(JobState.RUNNING)
        job.started_at = report.started_at
        job.waiting_reason = None
    if report.samples:
        samples.add(session, job, report.samples)
        latest = report.samples[max(report.samples)]
        job.events_done = latest.events_done
        job.events_total = latest.events_total
    if report.outcome is not None:
        _conclude(session, job, report.outcome)


def _conclude(session: Session, job: JobRow, outcome: Finished) -> None:
    job.report = outcome.result
    if outcome.status == "succeeded":  # its files are complete, even if a cancel was on its way
        # A retry that finds the work all done sends no sample.
        if (read := (outcome.result or {}).get("events", {}).get("read")) is not None:
            job.events_done = job.events_total = read
        lifecycle.finish(session, job, JobState.SUCCEEDED)
    elif job.cancel_requested:
        lifecycle.finish(session, job, JobState.CANCELLED)
    else:
        job.refused = outcome.status == "refused"
        lifecycle.finish(session, job, JobState.FAILED, outcome.error)


def _assignment(deployment: Deployment, job: JobRow) -> Assignment:
    return Assignment(
        job_id=job.id,
        number=job.attempt,
        spec=job.spec,
        cores=job.cores,
        folder=str(deployment.attempt_folder(job.id, job.attempt)),
        earlier_folders=list(map(str, deployment.earlier_folders(job.id, job.attempt))),
        data_roots=[str(root) for root in deployment.data_roots],
    )
