"""Experiments over REST."""

from io import BytesIO

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from activefusion.accounts.authentication import user_of
from activefusion.experiments import results, serializers, services
from activefusion.experiments.cases import MAX_SHEET_BYTES, read_cases
from activefusion.experiments.models import Experiment
from activefusion.experiments.serializers import ExperimentSerializer
from activefusion.jobs import services as jobs
from activefusion.jobs.models import Job
from activefusion.jobs.serializers import JobSerializer
from activefusion.rest.views import checked, download, refuse_body
from activefusion.sharing.api import ShareableViewSet


@extend_schema_view(
    list=extend_schema(description="List your experiments and those shared with you."),
    retrieve=extend_schema(description="Fetch an experiment's progress."),
    partial_update=extend_schema(description="Rename an experiment."),
    destroy=extend_schema(description="Delete an experiment, with its jobs and their results."),
)
class ExperimentViewSet(mixins.UpdateModelMixin, ShareableViewSet):
    queryset = Experiment.objects.defer("design").order_by("-created", "pk")
    serializer_class = ExperimentSerializer
    http_method_names = ["get", "post", "patch", "delete"]

    @extend_schema(request=serializers.NewExperimentSerializer)
    def create(self, request: Request) -> Response:
        """Store an experiment and queue its jobs."""
        fields = checked(serializers.NewExperimentSerializer, request)
        experiment = services.start_experiment(user_of(request), **fields)
        return Response(self.get_serializer(experiment).data, status=201)

    @extend_schema(request=serializers.DesignSerializer, responses=serializers.PreviewSerializer)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """Check a design and count its jobs, without storing or starting anything."""
        design = checked(serializers.DesignSerializer, request)["design"]
        services.check_design(user_of(request), design)
        return Response({"size": design.size})

    @extend_schema(request=serializers.CaseSheetSerializer, responses=serializers.CasesSerializer)
    @action(detail=False, methods=["post"], parser_classes=[MultiPartParser])
    def cases(self, request: Request) -> Response:
        """Read a spreadsheet of cases. Nothing is stored."""
        fields = checked(serializers.CaseSheetSerializer, request)
        document = fields["model"].revision_numbered(fields.get("revision")).parsed
        content, name = fields["file"].read(MAX_SHEET_BYTES + 1), fields["file"].name
        sheet = read_cases(content, name, document, fields["analysis"], fields.get("encoding"))
        assumed = {"assumed_encoding": sheet.assumed_encoding} if sheet.assumed_encoding else {}
        return Response({"cases": sheet.cases} | assumed)

    @extend_schema(responses=serializers.DesignSerializer)
    @action(detail=True)
    def design(self, request: Request, pk: str) -> Response:
        """Fetch the design, with the revisions that it ran on."""
        return Response({"design": self.get_object().design})

    def _jobs(self, experiment: Experiment) -> QuerySet[Job]:
        return experiment.jobs_for(user_of(self.request))

    @extend_schema(responses=serializers.ExperimentResultsSerializer)
    @action(detail=True)
    def results(self, request: Request, pk: str) -> Response:
        """Fetch the table of results so far."""
        rows = results.rows_of(self._jobs(self.get_object()))
        return Response(serializers.ExperimentResultsSerializer({"rows": rows}).data)

    @extend_schema(
        operation_id="experiments_job_retrieve",
        parameters=[OpenApiParameter("number", int, "path")],
        responses=JobSerializer,
    )
    @action(detail=True, url_path="results/(?P<number>[0-9]{1,9})")
    def job(self, request: Request, pk: str, number: str) -> Response:
        """Fetch the job of one row, with its whole result."""
        job = get_object_or_404(self._jobs(self.get_object()), trial__number=number)
        return Response(JobSerializer(job).data)

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(detail=True)
    def csv(self, request: Request, pk: str) -> FileResponse:
        """Download the table of results."""
        experiment = self.get_object()
        table = results.as_csv(experiment.factors, results.rows_of(self._jobs(experiment)))
        return download(BytesIO(table), experiment.name, ".csv", "text/csv")

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Drop the queued jobs and stop the running ones. Finished results stay."""
        experiment = self.get_object()
        refuse_body(request)
        jobs.cancel(Job.objects.filter(batch=experiment.batch_id))
        return Response(self.get_serializer(experiment).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Queue the failed and the cancelled jobs again."""
        experiment = self.get_object()
        refuse_body(request)
        jobs.retry(self._jobs(experiment))
        return Response(self.get_serializer(experiment).data)
