from rest_framework.routers import SimpleRouter

from activefusion.runs.api import RunViewSet
from activefusion.runs.replay_api import ReplayViewSet

router = SimpleRouter()
router.register("runs/replay", ReplayViewSet, basename="replay")
router.register("runs", RunViewSet)

urlpatterns = router.urls
