from django.urls import path

from bcct_app.folders import views

urlpatterns = [
    path("imports/folder/", views.page, name="add_folder"),
    path("imports/folder/names/", views.read, name="read_folder"),
    path("imports/folder/thumbnail/", views.thumbnail, name="folder_thumbnail"),
    path("imports/folder/file/", views.store, name="store_from_folder"),
    path("imports/folder/<uuid:public_id>/forget/", views.forget, name="forget_folder"),
]
