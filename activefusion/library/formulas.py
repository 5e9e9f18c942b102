"""Computing the formulas of a document that is being edited."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from activefusion.rest.fields import PydanticField
from activefusion.rest.views import checked
from activefusion_solver.public import Document, FormulaReport, parse_document, report_formulas


class FormulasSerializer(serializers.Serializer[None]):
    document = PydanticField(Document, raw=True, help_text="It may be an unfinished draft.")


class FormulasView(APIView):
    @extend_schema(request=FormulasSerializer, responses=FormulaReport)
    def post(self, request: Request) -> Response:
        """Compute a document's parameters and formulas, and list its flaws. Nothing is stored."""
        document = parse_document(checked(FormulasSerializer, request)["document"])
        return Response(report_formulas(document).model_dump(mode="json"))
