"""Celery messages that say only "look now". They carry nothing, and losing one costs seconds."""

import logging
import threading
from collections.abc import Callable

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

CONTROL_QUEUE = "control"
_TASK = "hepherd.look"

_log = logging.getLogger(__name__)


def node_queue(name: str) -> str:
    return f"node.{name}"


class Nudges:
    def __init__(self, broker_url: str) -> None:
        self._celery = Celery("hepherd", broker=broker_url, set_as_current=False)
        self._celery.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            task_publish_retry=False,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=True,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_transport_options={"socket_connect_timeout": 1, "socket_timeout": 5},
        )

    def send(self, queue: str) -> None:
        """Never raises: whoever reads `queue` also looks on a timer."""
        try:
            with self._celery.connection_for_write(transport_options={"max_retries": 0}) as link:
                self._celery.send_task(_TASK, queue=queue, connection=link)
        except (KombuError, RedisError, OSError) as error:
            _log.warning("could not nudge %s: %s", queue, error)

    def listen(self, queue: str, wake: Callable[[], None]) -> None:
        """Runs a Celery worker in a thread, for the life of the process. Nudges call `wake`."""

        def look() -> None:
            wake()

        self._celery.task(name=_TASK, shared=False)(look)
        worker = self._celery.WorkController(
            queues=[queue],
            pool_cls="solo",
            concurrency=1,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )

        def work() -> None:
            self._celery.set_current()  # Celery finds a task through its thread's current app
            worker.start()

        threading.Thread(target=work, name="nudges", daemon=True).start()
