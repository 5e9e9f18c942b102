import uuid
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

from django.db import models, transaction
from django.db.models import Case, Q, Value, When

from activefusion.accounts.models import Team, User


class Role(models.TextChoices):
    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"


class Share(models.Model):
    """Access to one thing for a person, for a team, or with neither, for everyone logged in."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    # Random ids are unique across tables, so this one table serves every kind of thing.
    thing = models.UUIDField(db_index=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="+")
    role = models.CharField(max_length=6, choices=Role.choices[:2])
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.user or self.team or 'everyone'}: {self.role}"

    @classmethod
    def reaching(cls, user: User, role: Role) -> models.QuerySet["Share"]:
        """Return the shares that make `user` at least a viewer, or an editor."""
        shares = Share.objects.filter(
            Q(user=user) | Q(team__in=user.teams.values("pk")) | Q(user=None, team=None)
        )
        return shares.filter(role=role) if role == Role.EDITOR else shares

    @classmethod
    def of(cls, thing: "Shareable") -> models.QuerySet["Share"]:
        shares = Share.objects.filter(thing=thing.pk).select_related("user", "team")
        return shares.order_by("created")


@dataclass(frozen=True)
class Access:
    """One way into a thing: for a person, for a team, or with neither, for everyone."""

    role: str | None
    user: User | None = None
    team: Team | None = None
    share: uuid.UUID | None = None
    collection: "Shareable | None" = None
    offered: str | None = None
    """A role that the collection's owner has given, and the thing's owner has not accepted."""

    @classmethod
    def by(cls, share: Share) -> "Access":
        return cls(share.role, share.user, share.team, share.pk)

    @property
    def members(self) -> list[User]:
        if self.team is None:
            return []
        return list(self.team.members.filter(is_active=True).order_by("username"))


Thing = TypeVar("Thing", bound="Shareable")


class ShareableQuerySet(models.QuerySet[Thing]):
    def open_to(self, user: User) -> Self:
        """Keep what `user` may see."""
        return self.filter(self.model.access(user, Role.VIEWER))

    def visible_to(self, user: User) -> Self:
        """Like `open_to`, with each row's `role`, which doubles the work of building the query."""
        role = Case(
            When(owner=user, then=Value(Role.OWNER.value)),
            When(self.model.access(user, Role.EDITOR), then=Value(Role.EDITOR.value)),
            default=Value(Role.VIEWER.value),
        )
        return self.open_to(user).annotate(role=role)


class Shareable(models.Model):
    """Something that is private to its owner until it is shared."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(auto_now=True)

    objects: ClassVar[Any] = ShareableQuerySet.as_manager()
    # `visible_to` fills this in; a thing that was just created is in its owner's hands.
    role: str = Role.OWNER.value

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        Share.objects.filter(thing=self.pk).delete()
        return super().delete(*args, **kwargs)

    @classmethod
    def access(cls, user: User, role: Role) -> Q:
        """Return the condition under which `user` is at least a viewer, or an editor."""
        return Q(owner=user) | Q(pk__in=Share.reaching(user, role).values("thing"))

    def list_access(self) -> list[Access]:
        """Return everyone whom `access` lets in, and by what way."""
        return [Access(Role.OWNER, self.owner), *map(Access.by, Share.of(self))]
