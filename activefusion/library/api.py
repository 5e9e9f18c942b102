"""Models over REST: the library's list, saving, history, forks and the bin."""

from typing import Any

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from activefusion.accounts.authentication import user_of
from activefusion.accounts.models import User
from activefusion.library import serializers, services
from activefusion.library.difference import Difference, compare_documents
from activefusion.library.models import Collection, Revision, StoredModel
from activefusion.library.search import ModelFilter
from activefusion.library.serializers import ModelSerializer, ModelSummarySerializer
from activefusion.rest.views import checked, refuse_body
from activefusion.sharing.api import ShareableViewSet
from activefusion.sharing.models import Role

_REVISION = "revisions/(?P<number>[0-9]{1,9})"
_NUMBER = OpenApiParameter("number", int, "path")


def _as_listed(models: QuerySet[StoredModel], user: User) -> QuerySet[StoredModel]:
    # A model may be shared without its collection, which then stays unknown. Its owner always
    # learns of it, even once shut out of it, because the collection goes on sharing the model.
    collections = Collection.objects.open_to(user).values("pk")
    known = Case(When(Q(owner=user) | Q(collection__in=collections), then=F("collection")))
    return models.annotate(visible_collection=known).prefetch_related("tags").defer("words")


def model_data(model: StoredModel, request: Request) -> dict[str, Any]:
    """Return the answer of `GET /api/models/ID/` for a model that was just created or saved."""
    user = user_of(request)
    listed = _as_listed(StoredModel.objects.visible_to(user), user)
    stored = get_object_or_404(listed.select_related("owner"), pk=model.pk)
    # Another save may have followed; the caller must hear the number of its own.
    stored.latest, stored.revision, stored.flaw_count = (
        model.latest,
        model.revision,
        model.flaw_count,
    )
    return ModelSerializer(stored, context={"request": request}).data


@extend_schema_view(
    list=extend_schema(description="Search the models that you own or that are shared with you."),
    retrieve=extend_schema(description="Fetch a model with its latest document."),
    destroy=extend_schema(description="Move a model to the bin."),
)
class ModelViewSet(ShareableViewSet):
    queryset = StoredModel.objects.all()
    filterset_class = ModelFilter
    viewer_actions = ("fork",)
    owner_actions = (*ShareableViewSet.owner_actions, "accept")

    def get_queryset(self) -> QuerySet[StoredModel]:
        models = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return models.annotate(visible_collection=F("collection"))
        # Every open editor asks for the status every few seconds, so it is kept cheap.
        return models if self.action == "status" else _as_listed(models, user_of(self.request))

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        # Sorting ids alone spares the database from sorting every thumbnail with them.
        models = self.filter_queryset(self.get_queryset())
        page = models.filter(pk__in=self.paginate_queryset(models.values_list("pk", flat=True)))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    def get_serializer_class(self) -> Any:
        return ModelSummarySerializer if self.action == "list" else ModelSerializer

    @extend_schema(request=serializers.NewModelSerializer, responses={201: ModelSerializer})
    def create(self, request: Request) -> Response:
        """Store a new model, private to you."""
        model = services.create_model(
            user_of(request), **checked(serializers.NewModelSerializer, request)
        )
        return Response(model_data(model, request), status=201)

    @extend_schema(request=serializers.SaveSerializer)
    def update(self, request: Request, pk: str) -> Response:
        """Save the next revision. The answer is 409 if someone else saved in between."""
        model = self.get_object()
        fields = checked(serializers.SaveSerializer, request, shown=self.get_serializer(model))
        services.save_revision(
            model,
            user_of(request),
            fields["document"],
            edited=fields["revision"],
            autosave=fields["autosave"],
            name=fields["revision_name"],
        )
        return Response(self.get_serializer(model).data)

    @extend_schema(request=serializers.ModelDetailsSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Tag or file a model. A new name or description is saved as a new revision."""
        model = self.get_object()
        shown = self.get_serializer(model)
        fields = checked(serializers.ModelDetailsSerializer, request, shown=shown)
        with transaction.atomic():
            if "collection" in fields:
                self._file(model, fields.pop("collection"))
            if "tags" in fields:
                services.set_tags(model, fields.pop("tags"))
            services.change_tags(model, fields.pop("add_tags", ()), fields.pop("remove_tags", ()))
            document = model.latest.document
            if any(value != (document.get(key) or "") for key, value in fields.items()):
                services.save_revision(
                    model, user_of(request), document | fields, edited=model.revision
                )
        return Response(model_data(model, request))

    def _file(self, model: Any, collection: Collection | None) -> None:
        # Filing a model shares it with whoever has the collection.
        if model.role == Role.OWNER:
            services.file_model(model, collection)
        elif (collection and collection.pk) != model.visible_collection:
            raise PermissionDenied(f"Only the owner, {model.owner.username}, can move this model.")

    @extend_schema(responses=serializers.ModelStatusSerializer)
    @action(detail=True)
    def status(self, request: Request, pk: str) -> Response:
        """Fetch the latest revision's number and your role, without the document."""
        return Response(serializers.ModelStatusSerializer(self.get_object()).data)

    @extend_schema(request=serializers.AcceptSerializer, responses={204: None})
    @action(detail=True, methods=["post"], url_path="shares/accept")
    def accept(self, request: Request, pk: str) -> Response:
        """Say how far a share of another person's collection reaches your model in it."""
        services.accept_share(self.get_object(), **checked(serializers.AcceptSerializer, request))
        return Response(status=204)

    def perform_destroy(self, model: StoredModel) -> None:
        StoredModel.objects.filter(pk=model.pk).update(binned=timezone.now())

    @extend_schema(request=serializers.ForkSerializer, responses={201: ModelSerializer})
    @action(detail=True, methods=["post"])
    def fork(self, request: Request, pk: str) -> Response:
        """Copy a revision into a private model of your own, which remembers its origin."""
        model, fields = self.get_object(), checked(serializers.ForkSerializer, request)
        revision = model.revision_numbered(fields.get("revision"))
        fork = services.fork(revision, user_of(request), fields.get("name"))
        return Response(model_data(fork, request), status=201)

    @extend_schema(
        operation_id="models_revisions_list",
        parameters=[OpenApiParameter("named", bool, description="Only named versions.")],
        responses=serializers.RevisionSummarySerializer(many=True),
    )
    @action(detail=True, filter_backends=[], query_keys=("named",))
    def revisions(self, request: Request, pk: str) -> Response:
        """List the history, newest first."""
        history = self.get_object().revisions.select_related("author").defer("document")
        if request.query_params.get("named", "").lower() in ("true", "1"):
            history = history.exclude(name="")
        page = self.paginate_queryset(history.order_by("-number"))
        return self.get_paginated_response(
            serializers.RevisionSummarySerializer(page, many=True).data
        )

    def _revision(self, number: str) -> Revision:
        return get_object_or_404(self.get_object().revisions.all(), number=number)

    @extend_schema(parameters=[_NUMBER], responses=serializers.RevisionSerializer)
    @action(detail=True, url_path=_REVISION)
    def revision(self, request: Request, pk: str, number: str) -> Response:
        """Fetch one revision with its document."""
        return Response(serializers.RevisionSerializer(self._revision(number)).data)

    @extend_schema(
        parameters=[_NUMBER],
        request=serializers.RevisionSummarySerializer,
        responses=serializers.RevisionSummarySerializer,
    )
    @revision.mapping.patch
    def name_revision(self, request: Request, pk: str, number: str) -> Response:
        """Name a revision, which keeps it for good."""
        revision = self._revision(number)
        revision.name = checked(serializers.RevisionSummarySerializer, request)["name"]
        Revision.objects.filter(pk=revision.pk).update(name=revision.name)
        return Response(serializers.RevisionSummarySerializer(revision).data)

    @extend_schema(parameters=[_NUMBER], request=None)
    @action(detail=True, methods=["post"], url_path=f"{_REVISION}/restore")
    def restore(self, request: Request, pk: str, number: str) -> Response:
        """Save an earlier revision again as the latest. What came after it stays in the history."""
        revision = self._revision(number)
        refuse_body(request)
        services.restore_revision(revision, user_of(request))
        return Response(self.get_serializer(revision.model).data)

    @extend_schema(parameters=[serializers.ComparisonSerializer], responses=Difference)
    @action(detail=True)
    def diff(self, request: Request, pk: str) -> Response:
        """Say what changed between two revisions."""
        model = self.get_object()
        numbers = checked(serializers.ComparisonSerializer, request, request.query_params)
        old, new = (model.revision_numbered(numbers.get(side)).parsed for side in ("old", "new"))
        return Response(compare_documents(old, new).model_dump())


class BinViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[Any]):
    """Your deleted models. Deleting one from here erases it, with its history and its results."""

    queryset = StoredModel.objects.none()
    serializer_class = ModelSummarySerializer

    def get_queryset(self) -> QuerySet[StoredModel]:
        user = user_of(self.request)
        binned = StoredModel.objects.binned_by(user).select_related("owner")
        return _as_listed(binned, user).order_by("-binned", "pk")

    @extend_schema(request=None, responses=ModelSerializer)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: str) -> Response:
        """Bring a model back, shared as it was."""
        model = self.get_object()
        refuse_body(request)
        StoredModel.objects.filter(pk=model.pk).update(binned=None)
        return Response(model_data(model, request))
