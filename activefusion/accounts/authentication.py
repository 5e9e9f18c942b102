"""Who is asking."""

from datetime import timedelta
from typing import Any, cast

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request

from activefusion.accounts.models import ApiToken, User
from activefusion.rest.errors import error_response

_LAST_USED_PRECISION = timedelta(minutes=10)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = ApiToken.find(key)
        if token is None:
            raise AuthenticationFailed("The API token is wrong or was revoked. Create a new one.")
        now = timezone.now()
        if token.last_used is None or now - token.last_used > _LAST_USED_PRECISION:
            ApiToken.objects.filter(pk=token.pk).update(last_used=now)
        return token.user, token


class IsTheExpectedUser(IsAuthenticated):
    """Requires a login, and that of the user whom the request names, if it names one.

    A browser's tabs share one session. Without this, a tab that was left open would go on saving
    one person's edits under the name of whoever logged in next.
    """

    def has_permission(self, request: Request, view: Any) -> bool:
        if not super().has_permission(request, view):
            return False
        if request.headers.get("X-Expected-User") not in (None, str(request.user.pk)):
            message = "Someone else has logged in on this browser. Reload the page."
            raise AuthenticationFailed(message, "other_user")
        return True


def user_of(request: Request) -> User:
    """Return the user of a request that has passed the login check."""
    return cast(User, request.user)


def locked_out(request: HttpRequest, *context: Any) -> HttpResponse:
    message = "There were too many wrong passwords. Try again in 15 minutes."
    return error_response(429, "too_many_logins", message)
