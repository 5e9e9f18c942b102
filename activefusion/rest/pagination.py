"""Lists come in pages."""

from typing import Any

from rest_framework.filters import SearchFilter
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from activefusion.rest.strictness import refuse_unknown


class Pages(PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 1_000

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        # A misspelt filter would otherwise give the whole list, as if everything matched.
        known = [*_filters(view, queryset), self.page_query_param, self.page_size_query_param]
        refuse_unknown(request.query_params, known)
        return super().paginate_queryset(queryset, request, view)


def _filters(view: Any, queryset: Any) -> list[str]:
    """Name a view's filters. One that reads the query itself lists its keys in `query_keys`."""
    names = list(getattr(view, "query_keys", ()))
    for backend in view.filter_backends:
        if issubclass(backend, SearchFilter):
            names.append(backend.search_param)
        elif filterset := backend().get_filterset_class(view, queryset):
            names += filterset.base_filters
    return names
