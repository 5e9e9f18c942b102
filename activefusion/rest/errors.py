"""One shape for every error: a code, a sentence, and the flaws with their places."""

import logging
import re
from collections.abc import Iterator
from typing import Any, Self

from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse
from rest_framework import exceptions
from rest_framework.response import Response

from activefusion_solver.public import Flaw, InputError, Output, place_in_words

_NOT_FOUND = "There is nothing at this address, or it is not shared with you."

_UNNAMED_SUBJECT = re.compile(r"(It|This (field|list|value|dictionary)) ")
_INDEX = re.compile(r"[0-9]{1,9}")
_ENSURE = re.compile(r"Ensure this (?:field|value) (has|is) ")

logger = logging.getLogger(__name__)


class ApiError(Output):
    """Why a request was refused or a job failed."""

    code: str
    message: str
    node: str | None = None
    flaws: list[Flaw] = []
    """Each mistake in the input, with its place."""

    @classmethod
    def of(cls, error: InputError) -> Self:
        return cls(code=error.code, message=error.message, node=error.node, flaws=list(error.flaws))


class ConflictError(exceptions.APIException):
    """Someone else changed the thing in between."""

    status_code = 409
    default_code = "conflict"


class TooManyError(exceptions.APIException):
    """A limit that the passing of time will lift."""

    status_code = 429
    default_code = "too_many"


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, exceptions.ValidationError):
        error = InputError.from_flaws(list(_field_flaws(error.detail, ())))
    if isinstance(error, InputError):
        return Response(ApiError.of(error).model_dump(), status=400)
    if isinstance(error, InterfaceError | OperationalError):
        logger.error("The database failed a request.", exc_info=error)
        message = "The database is busy, full or out of reach. Try again in a moment."
        return Response(ApiError(code="no_database", message=message).model_dump(), status=503)
    if isinstance(error, Http404):
        error = exceptions.NotFound(_NOT_FOUND)
    if not isinstance(error, exceptions.APIException):
        return None
    code = getattr(error.detail, "code", error.default_code)
    headers = {"WWW-Authenticate": "Token"} if error.status_code == 401 else {}
    if wait := getattr(error, "wait", None):
        headers["Retry-After"] = str(wait)
    body = ApiError(code=code, message=str(error.detail)).model_dump()
    return Response(body, status=error.status_code, headers=headers)


def _field_flaws(detail: Any, path: tuple[str, ...]) -> Iterator[Flaw]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            steps = () if key == "non_field_errors" else str(key).split(".")
            yield from _field_flaws(inner, (*path, *steps))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            # A list holds either one field's messages, or the errors of each of its entries.
            yield from _field_flaws(inner, path if isinstance(inner, str) else (*path, str(index)))
    else:
        yield Flaw(detail.code, _sentence(path, str(detail)), field=".".join(path) or None)


def _sentence(path: tuple[str, ...], message: str) -> str:
    """Make one of the framework's messages, which speak of "this field", name its place."""
    if not path:
        return message
    noun, steps = ("option", path[1:]) if path[0] == "options" and path[1:] else ("field", path)
    subject = place_in_words(
        [int(step) if _INDEX.fullmatch(step) else step for step in steps], noun
    )
    if unnamed := _UNNAMED_SUBJECT.match(message):
        return f"{subject} {message[unnamed.end() :]}"
    if ensure := _ENSURE.match(message):
        verb = "have" if ensure[1] == "has" else "be"
        return f"{subject} must {verb} {message[ensure.end() :]}"
    names_itself = f"this {path[-1].rpartition('_')[2]} " in message.lower()
    return message if names_itself else f"{subject} is not valid. {message}"


def error_response(status: int, code: str, message: str) -> HttpResponse:
    """Answer with an error from outside a REST view."""
    body = ApiError(code=code, message=message).model_dump_json()
    return HttpResponse(body, content_type="application/json", status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = (
        "The request is malformed, or calls this server by a name that it does not know. "
        "To add a name, set ACTIVEFUSION_URL."
    )
    return error_response(400, "bad_request", message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "" if request.path.endswith("/") else " Addresses under /api/ end with a slash."
    return error_response(404, "not_found", _NOT_FOUND + advice)


def server_error(request: HttpRequest) -> HttpResponse:
    message = "ActiveFusion itself failed, and the server's log says where. Please report it."
    return error_response(500, "server_error", message)
