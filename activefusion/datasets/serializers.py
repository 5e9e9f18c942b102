from typing import Any

from rest_framework import serializers

from activefusion.datasets import services
from activefusion.datasets.models import Dataset
from activefusion.library.models import StoredModel
from activefusion.library.serializers import revision_field
from activefusion.rest.fields import PydanticField
from activefusion.sharing.api import ShareableSerializer, VisibleField
from activefusion_solver.public import (
    MAX_SOURCES,
    BuildOptions,
    ColumnSummary,
    LearnSettings,
    MatchOptions,
    SourceMatch,
)


class DatasetSerializer(ShareableSerializer):
    columns = PydanticField(list[ColumnSummary], raw=True, read_only=True)

    class Meta:
        model = Dataset
        read_only_fields = ["filename", "size", "rows"]
        fields = [*ShareableSerializer.Meta.fields, *read_only_fields, "columns", "encoding"]

    def update(self, instance: Dataset, validated_data: dict[str, Any]) -> Dataset:
        if (encoding := validated_data.get("encoding", instance.encoding)) != instance.encoding:
            validated_data |= services.described(instance.content(), instance.filename, encoding)
        return super().update(instance, validated_data)


class SheetUploadSerializer(serializers.Serializer[None]):
    file = serializers.FileField(max_length=255, help_text="CSV, TSV or xlsx, gzipped or not.")
    encoding = serializers.CharField(
        default="", allow_blank=True, max_length=40, help_text="Of text that is not Unicode."
    )


class ColumnCostsSerializer(serializers.Serializer[dict[str, dict[str, float]]]):
    costs = serializers.DictField(child=serializers.FloatField())


class DatasetUploadSerializer(SheetUploadSerializer):
    name = serializers.CharField(max_length=200, default="", help_text="By default, the file's.")


class MatchingSerializer(serializers.Serializer[None]):
    model = VisibleField(queryset=StoredModel.objects.only("revision"))
    revision = revision_field(required=False, allow_null=True, help_text="By default, the latest.")
    datasets = serializers.ListField(
        child=VisibleField(queryset=Dataset.objects.all()), min_length=1, max_length=MAX_SOURCES
    )
    options = PydanticField(MatchOptions, required=False)

    def validate_datasets(self, datasets: list[Dataset]) -> list[Dataset]:
        if len(set(datasets)) < len(datasets):
            raise serializers.ValidationError("List each data set once.")
        return datasets


class NewLearningSerializer(MatchingSerializer):
    options = PydanticField(LearnSettings, required=False)


class NewBuildSerializer(serializers.Serializer[None]):
    options = PydanticField(BuildOptions)


class MatchPreviewSerializer(serializers.Serializer[dict[str, list[SourceMatch]]]):
    sources = PydanticField(list[SourceMatch])
