"""For threads that must outlive a database or a broker that is away for a while."""

import logging
from types import TracebackType

from django.db import close_old_connections

logger = logging.getLogger(__name__)


class SuppressAndLog:
    """Wraps each round of a loop. It swallows an error, and logs it unless it was the last one."""

    def __init__(self, task: str) -> None:
        self._task = task
        self._last = ""

    def __enter__(self) -> None:
        return None

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> bool:
        if isinstance(error, Exception):
            if str(error) != self._last:
                logger.warning("Cannot %s; trying again. %s", self._task, error)
            close_old_connections()
        self._last = str(error or "")
        return isinstance(error, Exception)
