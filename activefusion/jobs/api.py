"""Jobs, the queue and the server's health over REST."""

from dataclasses import asdict
from typing import Any

import django_filters as filters
from django.conf import settings
from django.db.models import (
    Count,
    Exists,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    prefetch_related_objects,
)
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from activefusion.accounts.authentication import user_of
from activefusion.jobs import health, queue, serializers, services, waiting
from activefusion.jobs.models import UNFINISHED, Job, Lane, State
from activefusion.jobs.naming import check_names
from activefusion.jobs.serializers import JobSerializer
from activefusion.library.models import Revision, StoredModel
from activefusion.rest.views import StrictView, checked, refuse_body
from activefusion_solver.public import InputError

JOB_RESPONSES = {201: JobSerializer, 202: JobSerializer}


def job_response(job: Job) -> Response:
    """Answer a request that made a job: 201 with the outcome if it is quick, or else 202."""
    if job.lane == Lane.INTERACTIVE:
        job = waiting.wait_briefly(job)
    return Response(_job_data(job), status=202 if job.state in UNFINISHED else 201)


def _job_data(job: Job) -> dict[str, Any]:
    prefetch_related_objects([job], *_labels())
    return JobSerializer(job).data


def _labels() -> list[Any]:
    return [
        Prefetch("model", StoredModel.objects.only("name")),
        Prefetch("revision", Revision.objects.only("number")),
    ]


class JobFilter(filters.FilterSet):  # type: ignore[misc]
    model = filters.UUIDFilter()
    revision = filters.NumberFilter("revision__number", min_value=1, max_value=2**31 - 1)
    analysis = filters.CharFilter()
    state = filters.MultipleChoiceFilter(choices=State.choices, distinct=False)
    lane = filters.ChoiceFilter(choices=Lane.choices)
    batch = filters.UUIDFilter()
    alone = filters.BooleanFilter("batch", "isnull", help_text="Whether it is in no experiment.")


class JobViewSet(StrictView, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Job]):
    """Your jobs, newest first."""

    queryset = Job.objects.none()
    filterset_class = JobFilter

    def get_queryset(self) -> QuerySet[Job]:
        if getattr(self, "swagger_fake_view", False):
            return Job.objects.none()
        jobs = Job.objects.open_to(user_of(self.request)).prefetch_related(*_labels())
        if self.action == "list":
            jobs = jobs.filter(transient=False).defer("options", "inputs", "best", "result")
        return jobs.order_by("-created")

    def get_serializer_class(self) -> Any:
        return serializers.JobSummarySerializer if self.action == "list" else JobSerializer

    @extend_schema(request=serializers.NewJobSerializer, responses=JOB_RESPONSES)
    def create(self, request: Request) -> Response:
        """Run an analysis. A job that ends within a second is answered with 201 and its outcome."""
        fields, user = checked(serializers.NewJobSerializer, request), user_of(request)
        models = StoredModel.objects.open_to(user).only("revision")
        model = get_object_or_404(models, pk=fields["model"])
        revision = model.revision_numbered(fields.get("revision"), lazy=True)
        check_names(revision, fields["analysis"], fields["options"])
        wanted = services.JobRequest(fields["analysis"], fields["options"], revision)
        [job] = services.submit(user, [wanted], lane=fields["lane"], transient=fields["transient"])
        return job_response(job)

    def perform_destroy(self, job: Job) -> None:
        if job.batch_id:
            raise InputError("in_experiment", "It is part of an experiment. Delete that instead.")
        job.delete()  # A worker that is running it finds the row gone, and stops.

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a job. One that was searching keeps its best answer so far as its result."""
        job = self.get_object()
        refuse_body(request)
        services.cancel(Job.objects.filter(pk=job.pk))
        return Response(_job_data(waiting.wait_briefly(job)))


class QueueView(APIView):
    @extend_schema(responses=serializers.QueueStatusSerializer)
    def get(self, request: Request) -> Response:
        """Show how busy the server is, its workers and its limits."""
        running = Job.objects.filter(state=State.RUNNING)
        counts = {
            "queued": Count("state", filter=Q(state=State.QUEUED)),
            "running": Count("state", filter=Q(state=State.RUNNING)),
            "yours": Count("state", filter=Q(owner=request.user)),
        }
        unfinished = Job.objects.filter(state__in=UNFINISHED)
        lanes = [
            {"lane": lane} | unfinished.filter(lane=lane).aggregate(**counts)
            for lane in Lane.values
        ]
        busy = Exists(running.filter(worker=OuterRef("name")))
        workers = queue.live_workers().annotate(busy=busy).order_by("-lane", "name")
        status = {"lanes": lanes, "workers": workers, "limits": settings}
        return Response(serializers.QueueStatusSerializer(status).data)


class HealthView(APIView):
    authentication_classes = []
    permission_classes = []

    @extend_schema(responses=dict.fromkeys([200, 503], serializers.HealthSerializer))
    def get(self, request: Request) -> Response:
        """Answer 200 while the database takes writes, the broker messages and a worker jobs."""
        found = health.check()
        answer = {name: value for name, value in asdict(found).items() if value is not None}
        return Response(answer, status=503 if found.problem else 200)
