"""Logging in and out, and one's own account."""

from typing import Any

from django.contrib import auth
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.generics import RetrieveUpdateAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import AnonRateThrottle
from rest_framework.views import APIView

from activefusion.accounts import services
from activefusion.accounts.authentication import user_of
from activefusion.accounts.models import LoginLink, User
from activefusion.accounts.serializers import (
    LoginHelpSerializer,
    LoginSerializer,
    MeSerializer,
    PasswordChangeSerializer,
)
from activefusion.program import program_name
from activefusion.rest.parsers import SmallJSONParser
from activefusion.rest.views import StrictView, checked, refuse_body
from activefusion_solver.public import InputError


def start_session(request: HttpRequest, user: User) -> None:
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def enforce_csrf(request: Request) -> None:
    """Keep another site from logging a visitor in to an account of its choosing."""
    SessionAuthentication().enforce_csrf(request)


def _password_is_right(request: Request, username: str, password: str) -> bool:
    # Failures are counted on Django's own request, where the lockout middleware looks.
    return bool(auth.authenticate(request._request, username=username, password=password))


class _Attempts(AnonRateThrottle):
    """The lockout guards one name; this keeps one address from trying many."""

    rate = "120/min"


class DoorView(APIView):
    # What can be posted to without a login is kept small and slow.
    authentication_classes = []
    permission_classes = []
    parser_classes = [SmallJSONParser]
    throttle_classes = [_Attempts]


class LoginView(DoorView):
    def get_throttles(self) -> list[Any]:
        return [] if self.request.method == "GET" else super().get_throttles()

    @extend_schema(responses=LoginHelpSerializer)
    def get(self, request: Request) -> Response:
        """Learn how this server is run, for advice to someone who cannot log in."""
        owners = User.objects.filter(is_superuser=True)
        unprotected = owners.filter(password__startswith=UNUSABLE_PASSWORD_PREFIX)
        facts = {"program": program_name(), "prints_link": unprotected.exists()}
        return Response(LoginHelpSerializer(facts).data)

    @extend_schema(request=LoginSerializer, responses=MeSerializer)
    def post(self, request: Request) -> Response:
        """Start a browser session. Needs the CSRF cookie and header; scripts use a token."""
        enforce_csrf(request)
        fields = checked(LoginSerializer, request)
        user = services.find_user(fields["username"])
        username = user.username if user else fields["username"]
        if not _password_is_right(request, username, fields["password"]) or user is None:
            raise InputError("wrong_login", "The username or the password is wrong.")
        # Checking a password may hash it anew, and a session is tied to the hash.
        user.refresh_from_db(fields=["password"])
        start_session(request._request, user)
        return Response(MeSerializer(user).data)


class LogoutView(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """End the browser session."""
        refuse_body(request)
        auth.logout(request._request)
        return Response(status=204)


class PasswordView(APIView):
    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Set or change your password. Your other browser sessions end."""
        fields, user = checked(PasswordChangeSerializer, request), user_of(request)
        current = fields.get("current_password", "")
        if user.has_usable_password() and not _password_is_right(request, user.username, current):
            raise InputError("wrong_password", "The current password is wrong.")
        services.set_password(user, fields["new_password"])
        auth.update_session_auth_hash(request._request, user)
        return Response(status=204)


class MeView(StrictView, RetrieveUpdateAPIView[User]):
    """Your own account."""

    serializer_class = MeSerializer
    http_method_names = ["get", "patch"]

    def get_object(self) -> User:
        return user_of(self.request)


@require_GET
@never_cache
def follow_login_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = LoginLink.find(secret)
    if link and link.use_up():
        start_session(request, link.user)
        return redirect("/account" if "password" in request.GET else "/")
    return redirect("/" if request.user.is_authenticated else "/login?link=expired")
