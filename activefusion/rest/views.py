"""Small things that most views need."""

from typing import IO, Any

from django.http import FileResponse
from django.utils.text import slugify
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer, Serializer

from activefusion.rest.strictness import refuse_ignored, refuse_unknown, without_echoes

_LONGEST_STEM = 80
_ON_ONE_THING = ("create", "retrieve", "update", "partial_update", "destroy")


def checked(
    serializer: type[BaseSerializer[Any]],
    request: Request,
    data: Any = None,
    *,
    shown: BaseSerializer[Any] | None = None,
) -> Any:
    """Return the validated fields of the request's body, or of `data`; refuse bad or unknown ones.

    `shown` is what a GET of the same address answers. Its fields may be sent back unchanged.
    """
    form = serializer(data=request.data if data is None else data, context={"request": request})
    if shown is not None:
        form.initial_data = without_echoes(form, form.initial_data, shown)
    refuse_ignored(form, form.initial_data)
    form.is_valid(raise_exception=True)
    return form.validated_data


def refuse_body(request: Request) -> None:
    """For an action that takes no input."""
    refuse_ignored(Serializer(), request.data)


class StrictView(GenericAPIView[Any]):
    # Gives the framework's ready-made `create` and `update` the strictness of `checked`.
    # (A docstring here would describe every subclass's endpoints.)

    query_keys: tuple[str, ...] = ()
    """The keys of the query that the view reads itself."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # `models/ID/?revision=1` would otherwise give the latest revision, as if it were the first.
        if getattr(self, "action", None) in _ON_ONE_THING:
            refuse_unknown(request.query_params, self.query_keys)

    def get_serializer(self, *args: Any, **kwargs: Any) -> BaseSerializer[Any]:
        form = super().get_serializer(*args, **kwargs)
        if "data" in kwargs:
            refuse_ignored(form, form.initial_data)
        return form


def download(content: IO[bytes], title: str, ending: str, content_type: str) -> FileResponse:
    """Answer with a file to save, named after `title` in a way that every system allows."""
    name = (slugify(title, allow_unicode=True)[:_LONGEST_STEM] or "untitled") + ending
    return FileResponse(content, as_attachment=True, filename=name, content_type=content_type)
