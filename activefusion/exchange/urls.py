from django.urls import path

from activefusion.exchange import api

urlpatterns = [
    path("exchange/import/", api.ImportView.as_view()),
    path("exchange/catalogue/", api.CatalogueView.as_view()),
    path("exchange/tests-as-sensors/", api.TestsAsSensorsView.as_view()),
    path("models/<uuid:id>/export/", api.ExportView.as_view()),
]
