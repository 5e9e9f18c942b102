"""Colleagues, their teams, and the tokens and invitations that one hands out."""

from typing import Any

from django.db.models import Prefetch, QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.filters import SearchFilter
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from activefusion.accounts import services
from activefusion.accounts.authentication import user_of
from activefusion.accounts.models import ApiToken, Credential, Invitation, Team, User, fold_case
from activefusion.accounts.serializers import (
    InvitationSerializer,
    InvitationWelcomeSerializer,
    MeSerializer,
    NewInvitationSerializer,
    NewTokenSerializer,
    PersonSerializer,
    SignUpSerializer,
    TeamSerializer,
    TokenSerializer,
)
from activefusion.accounts.sessions import DoorView, enforce_csrf, start_session
from activefusion.rest.views import StrictView, checked, refuse_body
from activefusion_solver.public import InputError


class NameSearch(SearchFilter):
    """Finds people by parts of their names, in any letter case and alike on every database."""

    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        words = [fold_case(word) for word in self.get_search_terms(request)]
        if not words:
            return queryset
        names = ((person, fold_case(f"{person.username} {person.name}")) for person in queryset)
        return [person for person, name in names if all(word in name for word in words)]


class PersonViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[User]):
    """The people on this server, with whom things can be shared."""

    queryset = User.objects.filter(is_active=True).order_by("username")
    serializer_class = PersonSerializer
    filter_backends = [NameSearch]


class TeamViewSet(StrictView, viewsets.ModelViewSet[Team]):
    """The teams you belong to. A team's owner chooses its members."""

    queryset = Team.objects.none()
    serializer_class = TeamSerializer
    http_method_names = ["get", "post", "patch", "delete"]
    pagination_class = None

    def get_queryset(self) -> QuerySet[Team]:
        members = Prefetch("members", User.objects.filter(is_active=True).order_by("username"))
        teams = user_of(self.request).teams.select_related("owner").prefetch_related(members)
        return teams.order_by("name", "pk")

    def check_object_permissions(self, request: Request, team: Team) -> None:
        changing = request.method not in SAFE_METHODS and self.action != "leave"
        if changing and team.owner != request.user:
            raise PermissionDenied(f"Only {team.owner.username} can change this team.")

    def perform_create(self, serializer: serializers.BaseSerializer[Team]) -> None:
        serializer.save(owner=self.request.user)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def leave(self, request: Request, pk: str) -> Response:
        """Leave a team that someone else owns."""
        team = self.get_object()
        refuse_body(request)
        if team.owner == request.user:
            raise InputError("owner_cannot_leave", "You own this team. Delete it instead.")
        team.members.remove(user_of(request))
        return Response(status=204)


class CredentialViewSet(
    mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[Any]
):
    """Lists and revokes one's own credentials of one kind."""

    pagination_class = None
    queryset: QuerySet[Any]

    def get_queryset(self) -> QuerySet[Credential]:
        return self.queryset.model.valid().filter(user=self.request.user).order_by("-created")


class TokenViewSet(CredentialViewSet):
    """Your API tokens. Deleting one revokes it."""

    queryset = ApiToken.objects.none()
    serializer_class = TokenSerializer

    @extend_schema(responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        """Create a token. This answer is the only one that shows it."""
        token = ApiToken.issue(user_of(request), **checked(TokenSerializer, request))
        return Response(NewTokenSerializer(token).data, status=201)


class InvitationViewSet(CredentialViewSet):
    """Your open invitations. Deleting one revokes it."""

    queryset = Invitation.objects.none()
    serializer_class = InvitationSerializer

    @extend_schema(responses={201: NewInvitationSerializer})
    def create(self, request: Request) -> Response:
        """Invite one colleague. This answer is the only one that shows the secret."""
        invitation = Invitation.issue(
            user_of(request),
            expires=timezone.now() + services.INVITATION_LIFE,
            **checked(InvitationSerializer, request),
        )
        return Response(NewInvitationSerializer(invitation).data, status=201)


@extend_schema_view(
    get=extend_schema(responses=InvitationWelcomeSerializer),
    post=extend_schema(request=SignUpSerializer, responses={201: MeSerializer}),
)
class JoinView(DoorView):
    def get(self, request: Request, secret: str) -> Response:
        """See who sent an invitation."""
        return Response(InvitationWelcomeSerializer(self._invitation(secret)).data)

    def post(self, request: Request, secret: str) -> Response:
        """Accept an invitation: make an account and log in to it."""
        invitation = self._invitation(secret)
        enforce_csrf(request)
        user = services.accept_invitation(invitation, **checked(SignUpSerializer, request))
        start_session(request._request, user)
        return Response(MeSerializer(user).data, status=201)

    def _invitation(self, secret: str) -> Invitation:
        if invitation := Invitation.find(secret):
            return invitation
        raise NotFound("This invitation was used, was revoked or has expired. Ask for a new one.")
