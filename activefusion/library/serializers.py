from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from activefusion.accounts.serializers import PersonSerializer
from activefusion.library.models import Collection, Revision, StoredModel
from activefusion.library.summary import Thumbnail
from activefusion.rest.fields import PydanticField
from activefusion.sharing.api import ShareableSerializer, VisibleField
from activefusion.sharing.models import Role
from activefusion_solver.public import Document, Flaw

MAX_TAGS = 50


def revision_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**31 - 2, **options)


class CollectionField(VisibleField):
    """The id of a collection to which the caller may add models."""

    queryset = Collection.objects.all()

    def to_internal_value(self, data: Any) -> Collection:
        collection = super().to_internal_value(data)
        if collection.role == Role.VIEWER:
            raise serializers.ValidationError("You may view this collection but not add to it.")
        return collection


class OriginSerializer(serializers.Serializer[dict[str, Any]]):
    model = serializers.UUIDField(allow_null=True, help_text="Null if you cannot open it.")
    name = serializers.CharField()
    revision = serializers.IntegerField()


class ModelSummarySerializer(ShareableSerializer):
    tags = serializers.StringRelatedField[Any](many=True)
    collection = serializers.UUIDField(source="visible_collection", allow_null=True)
    thumbnail = PydanticField(Thumbnail, raw=True)

    class Meta:
        model = StoredModel
        fields = read_only_fields = [
            *ShareableSerializer.Meta.fields,
            *("revision", "description", "tags", "collection", "thumbnail", "binned"),
            *("node_count", "sensor_count", "flaw_count"),
        ]


class ModelSerializer(ModelSummarySerializer):
    document = PydanticField(Document, raw=True, source="latest.document")
    flaws = PydanticField(list[Flaw], help_text="What keeps it from being solved.")
    origin = serializers.SerializerMethodField(help_text="What it was forked from.")

    class Meta(ModelSummarySerializer.Meta):
        fields = [*ModelSummarySerializer.Meta.fields, "origin", "flaws", "document"]

    @extend_schema_field(OriginSerializer(allow_null=True))
    def get_origin(self, model: StoredModel) -> dict[str, Any] | None:
        if model.origin is None:
            return None
        visible = StoredModel.objects.open_to(self.context["request"].user)
        known = visible.filter(pk=model.origin["model"]).exists()
        return model.origin if known else model.origin | {"model": None}


class ModelStatusSerializer(ShareableSerializer):
    class Meta:
        model = StoredModel
        fields = read_only_fields = ["revision", "role"]


def tags_field(**options: Any) -> serializers.ListField:
    tag = serializers.CharField(max_length=50)
    return serializers.ListField(child=tag, max_length=MAX_TAGS, required=False, **options)


class FilingSerializer(serializers.Serializer[None]):
    tags = tags_field(help_text="The whole list.")
    collection = CollectionField(required=False, allow_null=True)


class NewModelSerializer(FilingSerializer):
    document = PydanticField(Document, raw=True, help_text="It may be an unfinished draft.")


class ModelDetailsSerializer(FilingSerializer):
    name = serializers.CharField(max_length=200, required=False)
    description = serializers.CharField(max_length=10_000, required=False, allow_blank=True)
    add_tags = tags_field()
    remove_tags = tags_field()


class AcceptSerializer(serializers.Serializer[None]):
    share = serializers.UUIDField(help_text="A share of the collection that holds the model.")
    role = serializers.ChoiceField(
        Role.values[:2], allow_null=True, help_text="The most that it may give; null for nothing."
    )


class SaveSerializer(serializers.Serializer[None]):
    document = PydanticField(Document, raw=True, help_text="It may be an unfinished draft.")
    revision = revision_field(help_text="The revision that was edited.")
    autosave = serializers.BooleanField(
        default=False, help_text="Lets this revision be thinned out of the history later."
    )
    revision_name = serializers.CharField(max_length=200, allow_blank=True, default="")


class ForkSerializer(serializers.Serializer[None]):
    revision = revision_field(required=False, help_text="By default, the latest.")
    name = serializers.CharField(max_length=200, required=False)


class RevisionSummarySerializer(serializers.ModelSerializer[Revision]):
    author = PersonSerializer(read_only=True, allow_null=True)
    name = serializers.CharField(max_length=200, allow_blank=True)

    class Meta:
        model = Revision
        fields = ["number", "name", "autosave", "author", "imported_author", "created"]
        read_only_fields = ["number", "autosave", "imported_author", "created"]


class RevisionSerializer(RevisionSummarySerializer):
    document = PydanticField(Document, raw=True)
    flaws = PydanticField(list[Flaw])

    class Meta(RevisionSummarySerializer.Meta):
        fields = [*RevisionSummarySerializer.Meta.fields, "flaws", "document"]


class CollectionSerializer(ShareableSerializer):
    model_count = serializers.IntegerField(read_only=True, default=0)

    class Meta:
        model = Collection
        fields = [*ShareableSerializer.Meta.fields, "description", "model_count"]


class TagSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    count = serializers.IntegerField()


class ComparisonSerializer(serializers.Serializer[None]):
    old = revision_field()
    new = revision_field(required=False, help_text="By default, the latest.")


class ArchiveUploadSerializer(serializers.Serializer[None]):
    file = serializers.FileField(help_text="A zip file that a collection was exported to.")
