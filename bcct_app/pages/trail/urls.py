from django.urls import path

from bcct_app.pages.trail import held, views

urlpatterns = [
    path("admin/trail/", views.show_trail, name="trail"),
    path("admin/trail/<int:number>/", held.show_held, name="trail_held"),
    path("patients/<uuid:public_id>/trail/", views.show_trail, name="trail"),
]
