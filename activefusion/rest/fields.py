"""The bridge from the solver's pydantic types to serializers and the OpenAPI schema."""

from functools import cache
from typing import Any

from drf_spectacular.drainage import warn
from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.plumbing import ComponentRegistry, ResolvedComponent
from pydantic import TypeAdapter, ValidationError
from rest_framework import serializers

from activefusion_solver.public import complaint, first_errors


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def encoding_field() -> serializers.CharField:
    """The field that goes with an uploaded text file."""
    return serializers.CharField(
        required=False, max_length=40, help_text="Such as windows-1250, if it is not Unicode."
    )


class PydanticField(serializers.Field):  # type: ignore[type-arg]
    """A field of any type that pydantic knows, such as `Document` or `list[Flaw]`.

    Input becomes that type, unless `raw` leaves the checking to someone else. Output may be
    that type or its JSON form.
    """

    def __init__(self, annotation: Any, *, raw: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.annotation = annotation
        self.raw = raw

    def to_internal_value(self, data: Any) -> Any:
        if self.raw:
            return data
        try:
            return _adapter(self.annotation).validate_python(data)
        except ValidationError as error:
            complaints = {
                ".".join(map(str, detail["loc"])) or "non_field_errors": f"It {complaint(detail)}."
                for detail in first_errors(error)
            }
            raise serializers.ValidationError(complaints) from None

    def to_representation(self, value: Any) -> Any:
        return value if self.raw else _adapter(Any).dump_python(value, mode="json")


def describe(annotation: Any, registry: ComponentRegistry) -> dict[str, Any]:
    """Return the schema of a pydantic type, registering each class in it as a component."""
    # Inside a list, the outermost class becomes a named component too.
    schema = _adapter(list[annotation]).json_schema(
        ref_template="#/components/schemas/{model}", mode="serialization"
    )
    for name, definition in schema.get("$defs", {}).items():
        component = ResolvedComponent(name, ResolvedComponent.SCHEMA, definition, name)
        if component in registry and _fields(registry[component].schema) != _fields(definition):
            warn(f"Two different types are named {name}. Rename one.")
        registry.register_on_missing(component)
    return schema["items"]


def _fields(schema: Any) -> list[str]:
    return list(schema.get("properties", ()))


class PydanticFieldSchema(OpenApiSerializerFieldExtension):
    target_class = PydanticField
    match_subclasses = True

    def map_serializer_field(self, auto_schema: Any, direction: str) -> dict[str, Any]:
        return describe(self.target.annotation, auto_schema.registry)
