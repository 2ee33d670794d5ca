from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from backend.cluster import GIB, problem
from sqlalchemy import inspect, make_url, text
from sqlalchemy.exc import IntegrityError

from hepherd.db import attempts, jobs, schema
from hepherd.db.connection import now
from hepherd.db.tables import Row
from hepherd.services.database import Database, UnavailableError

CONSTRAINTS = """
    SELECT relname, conname, pg_get_constraintdef(c.oid) FROM pg_constraint c
    JOIN pg_class t ON t.oid = conrelid
    WHERE connamespace = current_schema()::regnamespace AND relname <> 'alembic_version'
    ORDER BY 1, 2
"""


def test_the_migrations_build_what_the_models_describe(deployment):
    with deployment.database.transaction() as session:
        connection = session.connection()
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, Row.metadata) == []

        # Alembic does not compare what a check says, so PostgreSQL describes both sets.
        migrated = session.execute(text(CONSTRAINTS)).all()
        session.execute(text("CREATE SCHEMA modelled; SET LOCAL search_path = modelled"))
        Row.metadata.create_all(connection, checkfirst=False)
        assert session.execute(text(CONSTRAINTS)).all() == migrated
        session.rollback()


def test_the_service_is_ready_only_with_the_current_schema(api, deployment):
    with deployment.database.transaction() as session:
        command.downgrade(schema.alembic_config(session.connection()), "base")
        assert inspect(session.connection()).get_table_names() == ["alembic_version"]
    assert "hepherd migrate" in problem(api.get("/readyz"), 503, "schema_outdated")["detail"]
    assert api.get("/healthz").status_code == 200
    deployment.database.migrate()
    assert api.get("/readyz").status_code == 200


def test_postgres_needs_its_password(store_urls):
    url = make_url(store_urls[0]).set(password="wrong").render_as_string(hide_password=False)
    with pytest.raises(UnavailableError) as refusal:
        Database(url).check_ready()
    assert "password authentication failed" in str(refusal.value.__cause__)


def book(deployment, job_id):
    with deployment.database.transaction() as session:
        attempts.open_next(session, jobs.find(session, job_id), "n1", now(session))


@pytest.mark.parametrize(("cores", "memory_bytes"), [(3, 64 * GIB), (64, 3 * GIB)])
def test_the_database_itself_refuses_to_overbook(cluster, deployment, cores, memory_bytes):
    job_ids = [cluster.submit(cores=1) for _ in range(8)]
    cluster.join(cores=cores, memory_bytes=memory_bytes)
    together = Barrier(len(job_ids))

    def try_to_book(job_id):
        together.wait()
        try:
            book(deployment, job_id)
        except IntegrityError as error:
            return error.orig.diag.constraint_name
        return "booked"

    with ThreadPoolExecutor(len(job_ids)) as pool:
        results = sorted(pool.map(try_to_book, job_ids))
    assert results == ["booked"] * 3 + ["never_overbooked"] * 5


def test_a_job_cannot_be_booked_twice(cluster, deployment):
    cluster.join()
    job_id = cluster.run()
    with pytest.raises(IntegrityError, match="reservations_pkey"):
        book(deployment, job_id)
    assert cluster.node()["free_cores"] == 3


def test_passes_side_by_side_place_each_job_once(cluster):
    cluster.join(cores=4)
    job_ids = [cluster.submit() for _ in range(6)]
    with ThreadPoolExecutor(4) as pool:
        for passing in [pool.submit(cluster.place) for _ in range(4)]:
            passing.result()
    assert cluster.beat() == [(job_id, 1) for job_id in job_ids[:4]]
