"""Sharing the web server between people and devices that post without a pause.

Python runs one thread at a time, so twenty devices that all worked at once would leave a colleague
a twentieth of the server. Devices take turns, and each first lets other requests finish.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.http import HttpRequest, HttpResponse

_LONGEST_COURTESY = 0.1
"""Seconds. On a server that is never idle, devices must still get on."""

_two_users = threading.Semaphore(2)
"""With one, a user's large model would hold up everyone's devices."""
_by_user: dict[int, threading.Lock] = {}
_ahead: set[int] = set()
"""The threads that are working on a request that takes no turn."""
_change = threading.Condition()

Respond = Callable[[HttpRequest], HttpResponse]


def note_requests(respond: Respond) -> Respond:
    def middleware(request: HttpRequest) -> HttpResponse:
        _ahead.add(threading.get_ident())
        try:
            return respond(request)
        finally:
            step_aside()

    return middleware


def step_aside() -> None:
    """Let no device wait for the rest of this request."""
    with _change:
        _ahead.discard(threading.get_ident())
        _change.notify_all()


@contextmanager
def turn(user: int) -> Iterator[None]:
    step_aside()
    with _by_user.setdefault(user, threading.Lock()), _two_users:
        with _change:
            _change.wait_for(lambda: not _ahead, _LONGEST_COURTESY)
        yield
