from django.urls import path

from bcct_app.rights import views

urlpatterns = [
    path("patients/<uuid:public_id>/everything/", views.everything, name="everything"),
    path("patients/<uuid:public_id>/keep/", views.keep_longer, name="keep_longer"),
    path("admin/retention/", views.review_list, name="retention"),
]
