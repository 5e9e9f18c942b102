from django.urls import path

from activefusion.storage import api

urlpatterns = [path("storage/", api.StorageView.as_view())]
