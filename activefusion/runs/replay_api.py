"""Replaying a spreadsheet log over REST."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from activefusion.accounts.authentication import user_of
from activefusion.jobs.api import JOB_RESPONSES, job_response
from activefusion.rest.views import checked
from activefusion.runs.replay import submit_replay
from activefusion.runs.serializers import OfModelSerializer
from activefusion_solver.fusion.schema import PersistOptions


class ReplaySerializer(OfModelSerializer):
    file = serializers.FileField(help_text="A row a step; a column a node read or action taken.")
    persist = serializers.JSONField(
        default=dict, help_text="For a one-step model, the `persist` option of track, as JSON."
    )


class ReplayViewSet(ViewSet):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ReplaySerializer, responses=JOB_RESPONSES)
    def create(self, request: Request) -> Response:
        """Replay a spreadsheet log as a `track` job. No run is stored."""
        fields = checked(ReplaySerializer, request)
        revision, file = fields["model"].revision_numbered(fields.get("revision")), fields["file"]
        persist = PersistOptions.parse({"persist": fields["persist"]}).persist
        return job_response(
            submit_replay(user_of(request), revision, file.name, file.read(), persist)
        )
