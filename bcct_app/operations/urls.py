from django.urls import path

from bcct_app.operations.health import health
from bcct_app.operations.home import home

urlpatterns = [
    path("", home, name="home"),
    path("health/", health, name="health"),
]
