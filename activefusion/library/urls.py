from django.urls import path
from rest_framework.routers import SimpleRouter

from activefusion.library import api, catalogue, formulas

router = SimpleRouter()
router.register("models", api.ModelViewSet)
router.register("bin", api.BinViewSet, basename="bin")
router.register("collections", catalogue.CollectionViewSet)

urlpatterns = [
    path("tags/", catalogue.TagView.as_view()),
    path("examples/", catalogue.ExamplesView.as_view()),
    path("formulas/", formulas.FormulasView.as_view()),
    *router.urls,
]
