from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.db.models import QuerySet
from rest_framework import serializers

from activefusion.accounts.models import ApiToken, Invitation, Team, User


class PersonSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = read_only_fields = ["id", "username", "name"]


class MeSerializer(serializers.ModelSerializer[User]):
    is_owner = serializers.BooleanField(source="is_superuser", read_only=True)
    has_password = serializers.BooleanField(source="has_usable_password", read_only=True)

    class Meta:
        model = User
        fields = ["id", "username", "name", "is_owner", "has_password"]
        read_only_fields = ["username"]


def password_field(*, new: bool = False, required: bool = True) -> serializers.CharField:
    return serializers.CharField(
        max_length=1_000,
        trim_whitespace=False,
        required=required,
        allow_blank=not required,
        validators=[validate_password] if new else [],
    )


class LoginSerializer(serializers.Serializer[None]):
    username = serializers.CharField(max_length=150)
    password = password_field()


class LoginHelpSerializer(serializers.Serializer[dict[str, Any]]):
    program = serializers.CharField(help_text="How its command is typed where it was started.")
    prints_link = serializers.BooleanField(
        help_text="The owner has no password, so each start prints a login link."
    )


class PasswordChangeSerializer(serializers.Serializer[None]):
    current_password = password_field(required=False)
    new_password = password_field(new=True)


class SignUpSerializer(serializers.Serializer[None]):
    username = serializers.CharField(max_length=150)
    name = serializers.CharField(max_length=150, allow_blank=True, default="")
    password = password_field(new=True)


class PersonField(serializers.PrimaryKeyRelatedField[User]):
    """A person's id."""

    queryset = User.objects.filter(is_active=True)

    def __init__(self, **options: Any) -> None:
        super().__init__(pk_field=serializers.IntegerField(), **options)


class TeamField(serializers.PrimaryKeyRelatedField[Team]):
    """The id of a team that the caller belongs to."""

    queryset = Team.objects.none()

    def __init__(self, **options: Any) -> None:
        super().__init__(pk_field=serializers.UUIDField(), **options)

    def get_queryset(self) -> QuerySet[Team]:
        return self.context["request"].user.teams.all()


class TeamSerializer(serializers.ModelSerializer[Team]):
    owner = PersonSerializer(read_only=True)
    members = PersonSerializer(many=True, read_only=True)
    member_ids = PersonField(
        source="members", many=True, write_only=True, required=False, help_text="The whole list."
    )
    add_members = PersonField(many=True, write_only=True, required=False)
    remove_members = PersonField(many=True, write_only=True, required=False)

    class Meta:
        model = Team
        fields = ["id", "name", "owner", "members", "member_ids", "add_members", "remove_members"]

    @transaction.atomic
    def save(self, **fields: Any) -> Team:
        """Store the team. Adding and removing leave alone whoever joined or left meanwhile."""
        added = self.validated_data.pop("add_members", [])
        removed = self.validated_data.pop("remove_members", [])
        team = super().save(**fields)
        team.members.remove(*removed)
        team.members.add(team.owner, *added)
        return team


class TeamNameSerializer(serializers.ModelSerializer[Team]):
    class Meta:
        model = Team
        fields = read_only_fields = ["id", "name"]


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created", "last_used"]
        read_only_fields = ["last_used"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(source="secret", read_only=True)

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    team = TeamField(required=False, allow_null=True, help_text="A team of yours to join.")

    class Meta:
        model = Invitation
        fields = ["id", "note", "team", "created", "expires"]
        read_only_fields = ["expires"]

    def validate_team(self, team: Team | None) -> Team | None:
        if team and team.owner != self.context["request"].user:
            raise serializers.ValidationError("Only a team's owner can invite people to it.")
        return team


class NewInvitationSerializer(InvitationSerializer):
    secret = serializers.CharField(read_only=True, help_text="The link to send is /join/SECRET.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "secret"]


class InvitationWelcomeSerializer(serializers.Serializer[Invitation]):
    inviter = PersonSerializer(source="user")
    team = TeamNameSerializer(allow_null=True)
