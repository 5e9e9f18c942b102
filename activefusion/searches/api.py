from pathlib import PurePath
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from activefusion.accounts.authentication import user_of
from activefusion.rest.parsers import JSONParser
from activefusion.rest.views import checked
from activefusion.searches import memory, services
from activefusion.searches.models import StoredSearch
from activefusion.searches.serializers import (
    ClusterChoiceSerializer,
    ClusterMembersSerializer,
    NewSearchSerializer,
    OpenQuerySerializer,
    SearchAnswerSerializer,
    SearchRowSerializer,
    SearchSerializer,
)
from activefusion.sharing.api import ShareableViewSet
from activefusion_solver.public import (
    ITEM_HEADINGS,
    ROOT,
    SAMPLES,
    LocateOptions,
    read_items,
    read_sheet,
    views,
)


class SearchViewSet(mixins.UpdateModelMixin, ShareableViewSet):
    """Searches for an item among many. Fetch one, and answer its query until it is done."""

    queryset = StoredSearch.objects.defer("steps")
    http_method_names = ["get", "post", "patch", "delete"]

    def get_serializer_class(self) -> type[SearchRowSerializer]:
        return SearchRowSerializer if self.action == "list" else SearchSerializer

    def get_parsers(self) -> list[Any]:
        # Only a new search comes as a form.
        return [JSONParser()] if self.detail else [JSONParser(), MultiPartParser()]

    @extend_schema(request=NewSearchSerializer, responses={201: SearchSerializer})
    def create(self, request: Request) -> Response:
        """Start a search of an uploaded spreadsheet, an example, or another search's items."""
        fields = checked(NewSearchSerializer, request)
        options = LocateOptions()
        if file := fields.get("file"):
            sheet = read_sheet(
                file.read(), file.name, ITEM_HEADINGS, encoding=fields.get("encoding")
            )
            source = read_items(sheet)
            name = PurePath(file.name).stem
        elif example := SAMPLES.get(fields.get("example")):
            source, name = example.build(), example.title
        else:
            earlier = fields["items_of"]
            source, name, options = earlier, earlier.name, LocateOptions.parse(earlier.options)
        name, options = fields.get("name") or name, fields.get("options", options)
        stored = services.start(user_of(request), name, source, options)
        return Response(SearchSerializer(stored).data, status=201)

    @extend_schema(request=SearchAnswerSerializer)
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, pk: str) -> Response:
        """Answer the open query, and get the next. Any other query's number gives a 409."""
        stored, fields = self.get_object(), checked(SearchAnswerSerializer, request)
        services.answer(stored, fields["query"], fields["answer"])
        return Response(SearchSerializer(stored).data)

    @extend_schema(request=OpenQuerySerializer)
    @action(detail=True, methods=["post"])
    def simulate(self, request: Request, pk: str) -> Response:
        """Answer the open query with a simulated reading of a hidden item."""
        stored = self.get_object()
        services.simulate_answer(stored, checked(OpenQuerySerializer, request)["query"])
        return Response(SearchSerializer(stored).data)

    @extend_schema(request=OpenQuerySerializer)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Take back the last answer. Its query opens again, under a new number."""
        stored = self.get_object()
        services.undo(stored, checked(OpenQuerySerializer, request)["query"])
        return Response(SearchSerializer(stored).data)

    @extend_schema(responses=views.BeliefMap)
    @action(detail=True)
    def map(self, request: Request, pk: str) -> Response:
        """The belief as cells of a map, for items that have coordinates."""
        with memory.opened(self.get_object()) as search:
            return Response(views.belief_map(search).model_dump())

    @extend_schema(parameters=[ClusterChoiceSerializer], responses=views.BeliefTreemap)
    @action(detail=True)
    def treemap(self, request: Request, pk: str) -> Response:
        """The belief inside a cluster; by default, inside the smallest that holds most of it."""
        with memory.opened(self.get_object()) as search:
            return Response(views.belief_treemap(search, _node(request)).model_dump())

    @extend_schema(parameters=[ClusterChoiceSerializer], responses=ClusterMembersSerializer)
    @action(detail=True)
    def members(self, request: Request, pk: str) -> Response:
        """The ids in a cluster; by default, all of them in the order that `first` counts in."""
        with memory.opened(self.get_object()) as search:
            node = _node(request) or ROOT
            views.require_node(search, node)
            return Response({"ids": list(search.clusters([node])[0])})


def _node(request: Request) -> int | None:
    return checked(ClusterChoiceSerializer, request, request.query_params).get("node")
