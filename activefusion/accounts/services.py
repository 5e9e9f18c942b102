"""Making accounts and the links that open them."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils import timezone

from activefusion.accounts.models import Invitation, LoginLink, User, fold_case
from activefusion.program import program_name
from activefusion_solver.public import InputError, did_you_mean

LOGIN_LINK_LIFE = timedelta(hours=12)
INVITATION_LIFE = timedelta(days=7)


def find_user(username: str) -> User | None:
    """Find a user in any letter case.

    The exact spelling wins, since an upgraded server may hold two names that differ only in case.
    """
    exact = User.objects.filter(username=User.normalize_username(username)).first()
    return exact or User.objects.filter(username_key=fold_case(username)).first()


def known_user(username: str) -> User:
    if user := find_user(username):
        return user
    advice = did_you_mean(username, User.objects.values_list("username", flat=True))
    advice = advice or f" `{program_name()} token NAME --create` adds one."
    raise InputError("unknown_user", f"There is no user '{username}'.{advice}")


def create_user(username: str, password: str | None = None, name: str = "") -> User:
    user = User(username=User.normalize_username(username), name=name)
    user.set_password(password)
    try:
        user.clean_fields(exclude=["username_key"])
        with transaction.atomic():
            user.save()
    except ValidationError as error:
        raise InputError("bad_username", " ".join(error.messages)) from None
    except IntegrityError:
        message = f"The username '{username}' is taken. Choose another."
        raise InputError("username_taken", message) from None
    return user


def ensure_owner() -> User:
    """Return the server's owner, who is created on the first start, with no password."""
    defaults = {"username": "owner", "password": make_password(None)}
    owners = User.objects.filter(is_superuser=True)
    return (
        owners.order_by("pk").first() or User.objects.get_or_create(defaults, is_superuser=True)[0]
    )


def login_path(user: User) -> str:
    """Return the path of a new one-time login link. Earlier ones stop working."""
    LoginLink.objects.filter(user=user).delete()
    link = LoginLink.issue(user, expires=timezone.now() + LOGIN_LINK_LIFE)
    return reverse("login-link", args=[link.secret])


def set_password(user: User, password: str | None) -> None:
    """Change a password, which ends the user's sessions and any login link left in a log."""
    user.set_password(password)
    user.save(update_fields=["password"])
    LoginLink.objects.filter(user=user).delete()


def reset_password(user: User) -> str:
    """Forget a password, and return a login link from which to set a new one."""
    set_password(user, None)
    return f"{settings.PUBLIC_URL}{login_path(user)}?password"


@transaction.atomic
def accept_invitation(invitation: Invitation, username: str, password: str, name: str) -> User:
    if not invitation.use_up():
        raise InputError("invitation_used", "This invitation has been used. Ask for a new one.")
    user = create_user(username, password, name)
    if invitation.team:
        invitation.team.members.add(user)
    return user
