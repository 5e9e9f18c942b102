"""The OpenAPI schema, from which the browser's types and the browsable reference are made."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer

from activefusion.rest.errors import ApiError
from activefusion.rest.fields import describe
from activefusion_solver.public import ANALYSES


def add_shared_components(result: dict[str, Any], generator: Any, **context: Any) -> dict[str, Any]:
    """Give every operation the one error shape, and each analysis its options and result."""
    registry = generator.registry
    refusal = {
        "description": "The request was refused.",
        "content": {"application/json": {"schema": describe(ApiError, registry)}},
    }
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"]["4XX"] = refusal

    def by_analysis(part: str) -> dict[str, Any]:
        types = {name: describe(getattr(entry, part), registry) for name, entry in ANALYSES.items()}
        return {"type": "object", "properties": types, "required": list(types)}

    tables = {"AnalysisOptions": by_analysis("options"), "AnalysisResults": by_analysis("result")}
    result["components"] = registry.build({"schemas": tables})
    return result


@cache
def openapi_json() -> bytes:
    schema = SchemaGenerator().get_schema(public=True)
    return OpenApiJsonRenderer().render(schema, renderer_context={})


@require_safe
def schema_view(request: HttpRequest) -> HttpResponse:
    """Programs get the schema; a person with a browser gets the reference."""
    if request.headers.get("Accept", "").startswith("text/html"):
        return redirect("docs")
    return HttpResponse(openapi_json(), content_type="application/json")
