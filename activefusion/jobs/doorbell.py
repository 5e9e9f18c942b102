"""Celery's part: messages that wake workers. They name no job, so losing one does no harm."""

import logging
from typing import Any

from celery import Celery
from django.conf import settings

from activefusion import home

DRAIN = "activefusion.drain"
_MOST_RINGS = 32

logger = logging.getLogger(__name__)


def _broker() -> dict[str, Any]:
    # A request that cannot ring at once gives up: the sweeper rings for it later.
    options = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 5}
    if settings.BROKER_URL:
        return {"broker_url": settings.BROKER_URL, "broker_transport_options": options}
    return {
        "broker_transport": "activefusion.broker:Transport",
        "broker_url": "localhost",
        "broker_transport_options": options | {"path": str(home.private_file("broker.sqlite3"))},
    }


# Celery's Django fix-up would close the database connection after every message.
app = Celery("activefusion", fixups=[])
app.conf.update(
    **_broker(),
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)


def queue_name(lane: str) -> str:
    return f"activefusion.{lane}"


def ring(lane: str, times: int = 1) -> None:
    """Wake up to `times` workers of a lane, if the broker can be reached."""
    try:
        for _ in range(min(times, _MOST_RINGS)):
            app.send_task(DRAIN, queue=queue_name(lane), ignore_result=True)
    except Exception as error:  # Each transport has errors of its own.
        logger.warning("The broker cannot be reached; jobs wait until it can. %s", error)


def is_silent(lane: str) -> bool:
    """Tell whether no message waits for the lane's workers."""
    with app.pool.acquire(block=True) as connection:
        return not connection.default_channel.queue_declare(queue_name(lane)).message_count


def works(lane: str) -> bool:
    """Tell whether the broker takes a message. One that already waits is proof enough."""
    try:
        if is_silent(lane):
            app.send_task(DRAIN, queue=queue_name(lane), ignore_result=True)
    except Exception:  # Each transport has errors of its own.
        return False
    return True
