"""Devices take turns at fusing their readings.

Python runs one thread at a time, so twenty devices that all worked at once would leave a colleague
a twentieth of the web server. Two may work, so that one user's large model holds up nobody else.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_everyone = threading.Semaphore(2)
_by_user: dict[int, threading.Lock] = {}


@contextmanager
def turn(user: int) -> Iterator[None]:
    with _by_user.setdefault(user, threading.Lock()), _everyone:
        yield
