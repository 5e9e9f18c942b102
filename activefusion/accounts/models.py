import hashlib
import secrets
import unicodedata
import uuid
from typing import Any, Self

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


def fold_case(name: str) -> str:
    """Return what a name is compared by. Databases disagree on the case of accented letters."""
    return unicodedata.normalize("NFKC", name).casefold()


class User(AbstractUser):
    """A person. The server's owner is its superuser."""

    first_name = None  # type: ignore[assignment]
    last_name = None  # type: ignore[assignment]
    name = models.CharField(max_length=150, blank=True)
    username_key = models.TextField(editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["username_key"], name="username_once")]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.username_key = self.username_key or fold_case(self.username)
        super().save(*args, **kwargs)


class Team(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=150)
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    members = models.ManyToManyField(User, related_name="teams")

    def __str__(self) -> str:
        return self.name


def _digest(secret: str) -> str:
    # The secrets are long and random, so a fast hash protects them as well as a slow one.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Credential(models.Model):
    """A secret that is shown once. Only its digest is stored."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField(null=True)
    secret: str

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, user: User, **fields: Any) -> Self:
        """Create one. The returned instance alone knows its `secret`."""
        secret = secrets.token_hex(24)
        credential = cls._default_manager.create(user=user, digest=_digest(secret), **fields)
        credential.secret = secret
        return credential

    @classmethod
    def valid(cls) -> models.QuerySet[Self]:
        return cls._default_manager.filter(user__is_active=True).exclude(expires__lt=timezone.now())

    @classmethod
    def find(cls, secret: str) -> Self | None:
        return cls.valid().filter(digest=_digest(secret)).select_related("user").first()

    def use_up(self) -> bool:
        """Delete it, and tell whether this call was the one that did."""
        return self.delete()[0] > 0


class ApiToken(Credential):
    name = models.CharField(max_length=150, blank=True)
    last_used = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class LoginLink(Credential):
    """Logs its user in once, with no password."""

    def __str__(self) -> str:
        return f"Login link of {self.user}"


class Invitation(Credential):
    """Lets one newcomer make an account. Its `user` is the inviter."""

    note = models.CharField(max_length=150, blank=True)
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.note
