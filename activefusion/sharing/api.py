"""Endpoints and fields that keep the rules of sharing, for any app to build on."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.generics import get_object_or_404
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from activefusion.accounts.serializers import (
    PersonField,
    PersonSerializer,
    TeamField,
    TeamNameSerializer,
)
from activefusion.rest.views import StrictView, checked
from activefusion.sharing.models import Access, Role, Share, Shareable


class ShareableSerializer(serializers.ModelSerializer[Any]):
    """The common fields. Extend `Meta.fields` with the thing's own."""

    owner = PersonSerializer(read_only=True)
    role = serializers.ChoiceField(Role.values, read_only=True, help_text="What you are to it.")

    class Meta:
        fields = ["id", "name", "owner", "role", "created", "updated"]

    def create(self, fields: dict[str, Any]) -> Any:
        return super().create({"owner": self.context["request"].user} | fields)


class VisibleField(serializers.PrimaryKeyRelatedField[Any]):
    """The id of a thing in `queryset` that the caller may see. Any other is not found."""

    default_error_messages = {"does_not_exist": "It does not exist or is not shared with you."}

    def __init__(self, **options: Any) -> None:
        super().__init__(pk_field=serializers.UUIDField(), **options)

    def get_queryset(self) -> QuerySet[Any]:
        things: Any = super().get_queryset()
        return things.visible_to(self.context["request"].user)


class ShareSerializer(serializers.ModelSerializer[Share]):
    """A share with neither a user nor a team is for everyone on the server."""

    user = PersonSerializer(read_only=True, allow_null=True)
    team = TeamNameSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Share
        fields = ["id", "user", "team", "role"]


class ContainerSerializer(serializers.Serializer[Shareable]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    owner = PersonSerializer()


class AccessSerializer(serializers.Serializer[Access]):
    """One way in. With neither a user nor a team, it is for everyone on the server."""

    user = PersonSerializer(allow_null=True)
    team = TeamNameSerializer(allow_null=True)
    members = PersonSerializer(many=True, help_text="Those of the team.")
    role = serializers.ChoiceField(
        Role.values, allow_null=True, help_text="Null until you accept what is `offered`."
    )
    share = serializers.UUIDField(allow_null=True, help_text="Null for an owner.")
    collection = ContainerSerializer(allow_null=True, help_text="If the access comes through one.")
    offered = serializers.ChoiceField(
        Role.values, allow_null=True, help_text="A role from the collection that awaits your word."
    )


class NewShareSerializer(serializers.Serializer[None]):
    user = PersonField(default=None, allow_null=True)
    team = TeamField(default=None, allow_null=True)
    everyone = serializers.BooleanField(default=False)
    role = serializers.ChoiceField([Role.VIEWER.value, Role.EDITOR.value])

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        if sum(bool(fields[name]) for name in ("user", "team", "everyone")) != 1:
            raise serializers.ValidationError("Give exactly one of user, team and everyone.")
        return fields


class ShareableViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.DestroyModelMixin,
    StrictView,
    viewsets.GenericViewSet[Any],
):
    # Subclasses set `queryset` and `serializer_class`, and add their own actions. Whatever an
    # action fetches with `get_object` is a 404 to strangers, read-only to viewers, and deleted
    # or shared by its owner alone. (A docstring here would describe every subclass's endpoints.)

    viewer_actions: tuple[str, ...] = ()
    """Actions that change nothing in the thing although they are POSTs."""
    owner_actions: tuple[str, ...] = ("destroy", "shares", "access", "share", "unshare")

    def get_queryset(self) -> QuerySet[Any]:
        things: Any = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return things.none()
        things = things.visible_to(self.request.user).select_related("owner")
        return things if things.ordered else things.order_by("-updated", "pk")

    def check_object_permissions(self, request: Request, thing: Shareable) -> None:
        if self.action in self.owner_actions and thing.role != Role.OWNER:
            raise PermissionDenied(f"Only the owner, {thing.owner.username}, can do this.")
        reading = request.method in SAFE_METHODS or self.action in self.viewer_actions
        if not reading and thing.role == Role.VIEWER:
            raise PermissionDenied(
                f"You may view this but not change it. Ask {thing.owner.username} to let you edit."
            )

    @extend_schema(responses=ShareSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[])
    def shares(self, request: Request, pk: str) -> Response:
        """List its own shares. `access` lists every way in."""
        return Response(ShareSerializer(Share.of(self.get_object()), many=True).data)

    @extend_schema(responses=AccessSerializer(many=True))
    @action(detail=True, url_path="shares/access", pagination_class=None, filter_backends=[])
    def access(self, request: Request, pk: str) -> Response:
        """List everyone who has access, and how."""
        return Response(AccessSerializer(self.get_object().list_access(), many=True).data)

    @extend_schema(request=NewShareSerializer, responses={201: ShareSerializer})
    @shares.mapping.post
    def share(self, request: Request, pk: str) -> Response:
        """Share it with a person, a team or everyone; or change their role."""
        thing, fields = self.get_object(), checked(NewShareSerializer, request)
        with transaction.atomic():
            # Locking the thing keeps two requests from each adding the same share.
            type(thing).objects.select_for_update().filter(pk=thing.pk).exists()
            share, _ = Share.objects.update_or_create(
                {"role": fields["role"]}, thing=thing.pk, user=fields["user"], team=fields["team"]
            )
        return Response(ShareSerializer(share).data, status=201)

    @extend_schema(parameters=[OpenApiParameter("share", UUID, "path")], responses={204: None})
    @action(detail=True, methods=["delete"], url_path="shares/(?P<share>[0-9a-fA-F-]+)")
    def unshare(self, request: Request, pk: str, share: str) -> Response:
        """Take a share back."""
        get_object_or_404(Share, thing=self.get_object().pk, pk=share).delete()
        return Response(status=204)
