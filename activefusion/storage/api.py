from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from activefusion.accounts.authentication import user_of
from activefusion.storage.usage import KINDS, measure


class StorageSerializer(serializers.Serializer[Any]):
    quota = serializers.IntegerField(help_text="In bytes, as are the others.")
    used = serializers.IntegerField()
    kinds = serializers.DictField(
        child=serializers.IntegerField(), help_text=f"What is used by {', '.join(KINDS)}."
    )


class StorageView(APIView):
    @extend_schema(responses=StorageSerializer)
    def get(self, request: Request) -> Response:
        """Measure what you store."""
        kinds = measure(user_of(request).pk)
        storage = {"quota": settings.STORAGE_LIMIT, "used": sum(kinds.values()), "kinds": kinds}
        return Response(StorageSerializer(storage).data)
