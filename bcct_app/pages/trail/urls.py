from django.urls import path

from bcct_app.pages.trail import views

urlpatterns = [
    path("admin/trail/", views.show_trail, name="trail"),
    path("patients/<uuid:public_id>/trail/", views.show_trail, name="trail"),
]
