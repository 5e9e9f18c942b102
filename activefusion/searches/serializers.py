import json
from typing import Any, get_args

from rest_framework import serializers

from activefusion.rest.fields import PydanticField, encoding_field
from activefusion.searches import memory, services
from activefusion.searches.models import StoredSearch
from activefusion.sharing.api import ShareableSerializer, VisibleField
from activefusion_solver.public import (
    SAMPLES,
    Answer,
    ClusterView,
    ItemSearch,
    Layout,
    LocateOptions,
    Output,
    SearchSummary,
)

_RECENT_ANSWERS = 20


class PastAnswer(Output):
    number: int
    """Its place among the answers that stand, from 1."""
    named: list[str]
    """The clusters that were chosen or said yes."""
    simulated: bool


class SearchState(Output):
    query: int
    """Send this number back with the answer."""
    clusters: list[ClusterView]
    """The clusters to ask about now. An answer gives indexes into this list, from 0."""
    summary: SearchSummary
    leader: ClusterView
    recent: list[PastAnswer]
    """The latest answers, the last one first."""
    hidden: list[ClusterView]
    """If any answer was simulated: the items that it was about, the heaviest first."""


class SearchRowSerializer(ShareableSerializer):
    layout = serializers.ChoiceField(get_args(Layout), read_only=True)

    class Meta:
        model = StoredSearch
        read_only_fields = ["item_count", "answered", "done", "best"]
        fields = [*ShareableSerializer.Meta.fields, "layout", *read_only_fields]

    def update(self, stored: StoredSearch, fields: dict[str, Any]) -> StoredSearch:
        # Saving the whole row could write over an answer that has just come in.
        stored.name = fields.get("name", stored.name)
        stored.save(update_fields=["name", "updated"])
        return stored


class _StateField(PydanticField):
    def get_attribute(self, stored: StoredSearch) -> SearchState:
        with memory.opened(stored) as search:
            return _state(stored, search)


class SearchSerializer(SearchRowSerializer):
    state = _StateField(SearchState, read_only=True)
    options = PydanticField(LocateOptions, read_only=True)

    class Meta(SearchRowSerializer.Meta):
        # The state comes first because reading it brings the other fields up to date.
        fields = ["state", *SearchRowSerializer.Meta.fields, "options"]


def _state(stored: StoredSearch, search: ItemSearch) -> SearchState:
    items, hidden = search.items, []
    if any(step["simulated"] for step in stored.steps):
        hidden = items.tree.leaves[services.hidden_truth(stored, search).positions].tolist()
    recent = [
        PastAnswer(
            number=number,
            named=[items.name(step["shown"][index]) for index in step["named"]],
            simulated=step["simulated"],
        )
        for number, step in list(enumerate(stored.steps, 1))[-_RECENT_ANSWERS:]
    ]
    return SearchState(
        query=stored.query,
        clusters=list(map(ClusterView.of, search.query())),
        summary=search.summary(),
        leader=ClusterView.of(search.leader),
        recent=recent[::-1],
        hidden=list(map(ClusterView.of, search.clusters(hidden))),
    )


class _OptionsField(PydanticField):
    """An object; or, in a form, its JSON text."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            data = json.loads(data) if isinstance(data, str) else data
        except (ValueError, RecursionError):
            raise serializers.ValidationError('Write them as JSON, such as {"k": 4}.') from None
        return super().to_internal_value(data)


class NewSearchSerializer(serializers.Serializer[None]):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    file = serializers.FileField(required=False, help_text="A spreadsheet of items.")
    encoding = encoding_field()
    example = serializers.ChoiceField(list(SAMPLES), required=False)
    items_of = VisibleField(
        queryset=StoredSearch.objects.defer("steps"),
        required=False,
        help_text="Another search, whose items are to be searched afresh.",
    )
    options = _OptionsField(LocateOptions, required=False)

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        if len(fields.keys() & {"file", "example", "items_of"}) != 1:
            raise serializers.ValidationError("Give exactly one of file, example and items_of.")
        return fields


class OpenQuerySerializer(serializers.Serializer[None]):
    query = serializers.IntegerField(min_value=0, help_text="The number of the open query.")


class SearchAnswerSerializer(OpenQuerySerializer):
    answer = PydanticField(
        Answer,
        raw=True,
        allow_null=True,
        help_text="A cluster's index, from 0; the indexes of all that said yes; or null for none.",
    )


class ClusterChoiceSerializer(serializers.Serializer[None]):
    node = serializers.IntegerField(required=False, help_text="A cluster's node.")


class ClusterMembersSerializer(serializers.Serializer[Any]):
    ids = serializers.ListField(child=serializers.CharField())
