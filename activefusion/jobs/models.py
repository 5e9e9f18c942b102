import uuid
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from activefusion.accounts.models import User
from activefusion.columns import JSONText
from activefusion.library.models import Revision, StoredModel


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.QUEUED, State.RUNNING)


class Lane(models.TextChoices):
    INTERACTIVE = "interactive"
    """Someone is waiting for it, so every worker takes it first."""
    BATCH = "batch"


class Batch(models.Model):
    """Jobs that were submitted together. Deleting it deletes them."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)

    def __str__(self) -> str:
        return f"Batch {self.pk}"


class JobQuerySet(models.QuerySet["Job"]):
    def open_to(self, user: User) -> Self:
        """Keep the user's own jobs, for as long as the user may see their models."""
        open_models = StoredModel.objects.open_to(user).values("pk")
        return self.filter(Q(model=None) | Q(model__in=open_models), owner=user)


class Job(models.Model):
    """One run of one analysis. Its inputs never change, so its figures can be reproduced."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    model = models.ForeignKey(StoredModel, models.CASCADE, null=True, related_name="jobs")
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="jobs")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="jobs", db_index=False)
    analysis = models.CharField(max_length=50)
    runner = models.CharField(max_length=200, blank=True)
    transient = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=9, choices=State, default=State.QUEUED)
    lane = models.CharField(max_length=11, choices=Lane)
    turn = models.BigIntegerField(default=0)
    """Its place in its lane. Each user's jobs count up from the front, so users alternate."""
    attempt = models.PositiveIntegerField(default=0)
    """The fencing token: only the worker that holds the latest attempt can write to the row."""
    losses = models.PositiveIntegerField(default=0)
    """How many workers died while running it."""
    worker = models.CharField(max_length=300, blank=True)
    machine = models.CharField(max_length=300, null=True)  # noqa: DJ001
    """Where it runs or last ran; null before that."""
    memory = models.BigIntegerField(null=True)
    """The bytes that it counts for in that machine's allowance; null while it is small."""
    lease = models.DateTimeField(null=True)
    cancel = models.BooleanField(default=False)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)

    fingerprint = models.CharField(max_length=64, blank=True, db_index=True)
    """A digest of everything that decides the result; blank if the result must not be reused."""
    solver = models.CharField(max_length=50, blank=True)
    reused = models.BooleanField(default=False)

    # Bulky columns come last, where SQLite need not read them to reach the others.
    error = JSONText(null=True)
    options = JSONText(default=dict)
    inputs = JSONText(default=dict)
    best = JSONText(null=True)
    result = JSONText(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [
            # Rows are large, so these two hold every column that the queue and the list filter on.
            models.Index(fields=["state", "-lane", "turn", "created", "owner"], name="job_queue"),
            models.Index(
                fields=[
                    "owner",
                    "created",
                    "transient",
                    "model",
                    "state",
                    "lane",
                    "analysis",
                    "batch",
                ],
                name="job_list",
            ),
            models.Index(fields=["batch", "state"], name="job_batch"),
            models.Index(fields=["created"], condition=Q(transient=True), name="job_transient"),
        ]

    def __str__(self) -> str:
        return f"{self.analysis} ({self.state})"


class Worker(models.Model):
    """A process that takes jobs. It is alive for as long as it keeps `seen` fresh."""

    name = models.CharField(primary_key=True, max_length=300)
    lane = models.CharField(max_length=11, choices=Lane)
    started = models.DateTimeField(auto_now_add=True)
    seen = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class Supervisor(models.Model):
    """A `serve` or `worker` command, with workers or without. It too keeps `seen` fresh."""

    name = models.CharField(primary_key=True, max_length=300)
    seen = models.DateTimeField()
    has_workers = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name
