from typing import Any

from rest_framework import serializers

from activefusion.jobs.models import Job, Lane, State
from activefusion.library.serializers import revision_field
from activefusion.rest.errors import ApiError
from activefusion.rest.fields import PydanticField
from activefusion_solver.public import ANALYSES

_RESULT = "Its type is the analysis's entry in AnalysisResults."


class NewJobSerializer(serializers.Serializer[None]):
    model = serializers.UUIDField()
    revision = revision_field(required=False, allow_null=True, help_text="By default, the latest.")
    analysis = serializers.ChoiceField(
        list(ANALYSES),
        error_messages={"invalid_choice": f"Choose one of {', '.join(ANALYSES)}."},
    )
    options = serializers.DictField(
        default=dict, help_text="Its type is the analysis's entry in AnalysisOptions."
    )
    lane = serializers.ChoiceField(
        Lane.values,
        default=Lane.INTERACTIVE.value,
        help_text="A batch job waits its turn, and the request does not wait for it.",
    )
    transient = serializers.BooleanField(
        default=False, help_text="Keep it out of lists, and delete it two minutes after it ends."
    )


class JobSummarySerializer(serializers.ModelSerializer[Job]):
    model = serializers.UUIDField(source="model_id", allow_null=True)
    model_name = serializers.CharField(source="model.name", allow_null=True)
    revision = serializers.IntegerField(source="revision.number", allow_null=True)
    batch = serializers.UUIDField(source="batch_id", allow_null=True)
    state = serializers.ChoiceField(State.values)
    lane = serializers.ChoiceField(Lane.values)
    progress = serializers.FloatField(help_text="From 0 to 1.")
    reused = serializers.BooleanField(help_text="The result is that of an identical earlier job.")
    error = PydanticField(ApiError, raw=True, allow_null=True)

    class Meta:
        model = Job
        fields = read_only_fields = [
            *("id", "analysis", "model", "model_name", "revision", "batch", "lane", "state"),
            *("progress", "message", "reused", "error", "created", "started", "finished"),
        ]


class JobSerializer(JobSummarySerializer):
    options = PydanticField(dict[str, Any], raw=True)
    best = PydanticField(Any, raw=True, help_text=f"The answer so far. {_RESULT}")
    result = PydanticField(Any, raw=True, help_text=f"{_RESULT} A cancelled job may have one too.")

    class Meta(JobSummarySerializer.Meta):
        fields = [*JobSummarySerializer.Meta.fields, "solver", "options", "best", "result"]
        read_only_fields = fields


class LaneStatusSerializer(serializers.Serializer[Any]):
    lane = serializers.ChoiceField(Lane.values)
    queued = serializers.IntegerField(help_text="Everyone's jobs that wait in it.")
    running = serializers.IntegerField()
    yours = serializers.IntegerField(help_text="How many of the queued and running are yours.")


class WorkerSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    lane = serializers.ChoiceField(Lane.values)
    busy = serializers.BooleanField()
    started = serializers.DateTimeField()
    seen = serializers.DateTimeField()


class LimitsSerializer(serializers.Serializer[Any]):
    upload_bytes = serializers.IntegerField(source="UPLOAD_LIMIT")
    json_bytes = serializers.IntegerField(source="JSON_LIMIT")
    batch_jobs = serializers.IntegerField(source="BATCH_LIMIT")
    queued_jobs = serializers.IntegerField(source="QUEUED_LIMIT")
    job_seconds = serializers.FloatField(source="JOB_TIME_LIMIT")
    job_memory_bytes = serializers.IntegerField(source="JOB_MEMORY_LIMIT")


class QueueStatusSerializer(serializers.Serializer[Any]):
    lanes = LaneStatusSerializer(many=True)
    workers = WorkerSerializer(many=True)
    limits = LimitsSerializer()


class HealthSerializer(serializers.Serializer[Any]):
    database = serializers.BooleanField(help_text="It can be read and written to.")
    workers = serializers.IntegerField()
    problem = serializers.CharField(required=False, help_text="Why the answer is 503.")
