from django.urls import path

from bcct_app.downloads import views

urlpatterns = [
    path("<uuid:public_id>/", views.page, name="download"),
    path("<uuid:public_id>/file/", views.file, name="download_file"),
]
