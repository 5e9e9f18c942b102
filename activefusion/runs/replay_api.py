"""Replaying a spreadsheet log over REST."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from activefusion.accounts.authentication import user_of
from activefusion.jobs.api import JOB_RESPONSES, job_response
from activefusion.rest.fields import PydanticField
from activefusion.rest.views import checked
from activefusion.runs.replay import Upload, submit_replay
from activefusion.runs.serializers import OfModelSerializer
from activefusion_solver.public import LogOptions, LogPreview, PersistOptions


class JsonTextField(PydanticField):
    """Typed JSON in a multipart form, where every field but a file is text."""

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(serializers.JSONField(binary=True).to_internal_value(data))


class ReplaySerializer(OfModelSerializer):
    file = serializers.FileField(help_text="The log: CSV, TSV or xlsx, gzipped or not.")
    encoding = serializers.CharField(
        required=False, allow_blank=True, max_length=40, help_text="Of text that is not Unicode."
    )
    persist = serializers.JSONField(
        required=False, help_text="For a one-step model, the `persist` option of track, as JSON."
    )
    options = JsonTextField(LogOptions, required=False, help_text="How to read it, as JSON.")


class ReplayPreviewSerializer(serializers.Serializer[dict[str, LogPreview]]):
    log = PydanticField(LogPreview)


class ReplayViewSet(ViewSet):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ReplaySerializer, responses=JOB_RESPONSES)
    def create(self, request: Request) -> Response:
        """Replay a spreadsheet log as a `track` job. No run is stored."""
        return job_response(submit_replay(user_of(request), _upload(request)))

    @extend_schema(request=ReplaySerializer, responses=ReplayPreviewSerializer)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """Show how a log would be read, and all that is still to be settled."""
        return Response(ReplayPreviewSerializer({"log": _upload(request).read().preview()}).data)


def _upload(request: Request) -> Upload:
    fields = checked(ReplaySerializer, request)
    revision, file = fields["model"].revision_numbered(fields.get("revision")), fields["file"]
    options = fields.get("options", LogOptions())
    if "persist" in fields:
        persist = PersistOptions.parse({"persist": fields["persist"]}).persist
        options = options.model_copy(update={"persist": persist})
    return Upload(revision, file.name, file.read(), fields.get("encoding") or None, options)
