"""What surrounds the models: collections, tags and the bundled examples."""

from functools import cache
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Lower
from django.http import FileResponse
from django.utils.decorators import method_decorator
from django.views.decorators.gzip import gzip_page
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.generics import ListAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from activefusion.accounts.authentication import user_of
from activefusion.library.archive import read_archive, write_archive
from activefusion.library.models import Collection, StoredModel, Tag
from activefusion.library.serializers import (
    ArchiveUploadSerializer,
    CollectionSerializer,
    TagSerializer,
)
from activefusion.library.summary import Thumbnail, summarise
from activefusion.rest.fields import PydanticField
from activefusion.rest.views import checked, download
from activefusion.sharing.api import ShareableViewSet
from activefusion_solver.public import Document, examples, native


class CollectionViewSet(mixins.CreateModelMixin, mixins.UpdateModelMixin, ShareableViewSet):
    """Folders of models. Sharing one shares its models; deleting one leaves them in the library."""

    queryset = Collection.objects.order_by(Lower("name"), "pk")
    serializer_class = CollectionSerializer
    http_method_names = ["get", "post", "patch", "delete"]

    def get_queryset(self) -> QuerySet[Collection]:
        collections = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return collections
        visible = StoredModel.objects.open_to(user_of(self.request)).values("pk")
        return collections.annotate(model_count=Count("models", filter=Q(models__in=visible)))

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True)
    def archive(self, request: Request, pk: str) -> FileResponse:
        """Download the collection, with its models' tags and histories, as one zip file."""
        collection = self.get_object()
        archive = write_archive(collection, user_of(request))
        return download(archive, collection.name, ".zip", "application/zip")

    @extend_schema(request=ArchiveUploadSerializer, responses={201: CollectionSerializer})
    @action(detail=False, methods=["post"], url_path="import", parser_classes=[MultiPartParser])
    def import_archive(self, request: Request) -> Response:
        """Make a private collection from an archive. If any part is bad, nothing is stored."""
        file = checked(ArchiveUploadSerializer, request)["file"]
        collection = self.get_queryset().get(pk=read_archive(file, user_of(request)).pk)
        return Response(CollectionSerializer(collection).data, status=201)


class TagView(ListAPIView[Any]):
    """The tags of the models that you can see, commonest first."""

    queryset = Tag.objects.none()
    serializer_class = TagSerializer
    pagination_class = None

    def get_queryset(self) -> QuerySet[Any]:
        tags = Tag.objects.filter(model__in=StoredModel.objects.open_to(user_of(self.request)))
        return tags.values("name").annotate(count=Count("pk")).order_by("-count", "name")


class ExampleSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    node_count = serializers.IntegerField()
    sensor_count = serializers.IntegerField()
    thumbnail = PydanticField(Thumbnail, raw=True)
    document = PydanticField(Document, raw=True, required=False)


class ExampleQuerySerializer(serializers.Serializer[Any]):
    document = serializers.CharField(
        required=False, help_text="Give the document of this example alone, or `none`."
    )


@cache
def _examples() -> dict[str, Any]:
    described = {}
    for example in examples.list_examples():
        document = examples.example(example.name).written
        data = document.as_data()
        if document.table:
            data["table"]["data"] = "".join(native.encoded_table(document.table))
        fields = summarise(document) | example.model_dump() | {"document": data}
        described[example.name] = ExampleSerializer(fields).data
    return described


# The start page waits for this. It holds no secret, which compression could give away.
@method_decorator(gzip_page, name="dispatch")
class ExamplesView(APIView):
    @extend_schema(parameters=[ExampleQuerySerializer], responses=ExampleSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the bundled models. To open one, post its document to /api/models/."""
        wanted = request.query_params.get("document")
        listed = [dict(fields) for fields in _examples().values()]
        for fields in listed:
            if wanted not in (None, fields["name"]):
                del fields["document"]
        return Response(listed)
