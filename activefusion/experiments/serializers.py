from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from activefusion.experiments.design import ANALYSIS_NAMES, ExperimentDesign, Value
from activefusion.experiments.models import Experiment
from activefusion.experiments.results import ExperimentCounts, ExperimentRow, count_states
from activefusion.jobs.models import UNFINISHED
from activefusion.library.models import StoredModel
from activefusion.library.serializers import revision_field
from activefusion.rest.fields import PydanticField
from activefusion.sharing.api import ShareableSerializer, VisibleField


class ExperimentSerializer(ShareableSerializer):
    analysis = serializers.ChoiceField(ANALYSIS_NAMES, read_only=True)
    factors = PydanticField(list[str], raw=True, read_only=True, help_text="What it varies.")
    counts = serializers.SerializerMethodField()
    finished = serializers.SerializerMethodField(help_text="No job is queued or running.")

    class Meta:
        model = Experiment
        fields = [
            *ShareableSerializer.Meta.fields,
            *("analysis", "size", "factors", "counts", "finished"),
        ]
        read_only_fields = ["size"]

    @cached_property
    def _counts(self) -> Mapping[UUID, Counter[str]]:
        """One query serves a whole page of the list."""
        listed: Any = self.parent.instance if self.parent else [self.instance]
        return count_states([experiment.batch_id for experiment in listed])

    @extend_schema_field(PydanticField(ExperimentCounts))
    def get_counts(self, experiment: Experiment) -> dict[str, int]:
        return ExperimentCounts(**self._counts[experiment.batch_id]).model_dump()

    def get_finished(self, experiment: Experiment) -> bool:
        return not any(self._counts[experiment.batch_id][state] for state in UNFINISHED)


class DesignSerializer(serializers.Serializer[Any]):
    design = PydanticField(ExperimentDesign)


class NewExperimentSerializer(DesignSerializer):
    name = serializers.CharField(max_length=200)


class PreviewSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField(help_text="How many jobs it would have.")


class CaseSheetSerializer(serializers.Serializer[None]):
    file = serializers.FileField(help_text="CSV, TSV or xlsx, with a row for each case.")
    model = VisibleField(
        queryset=StoredModel.objects.all(), help_text="The model whose nodes it names."
    )
    revision = revision_field(required=False, help_text="By default, the latest.")
    analysis = serializers.ChoiceField(ANALYSIS_NAMES, default="select")
    encoding = serializers.CharField(
        required=False, max_length=40, help_text="Such as windows-1250, if the file is not Unicode."
    )


class CasesSerializer(serializers.Serializer[Any]):
    cases = PydanticField(list[dict[str, Value]], raw=True, help_text="For a design's `cases`.")
    assumed_encoding = serializers.CharField(
        required=False, help_text="What a file that is not Unicode was taken to be."
    )


class ExperimentResultsSerializer(serializers.Serializer[Any]):
    rows = PydanticField(list[ExperimentRow], help_text="One a job, for the models you can see.")
