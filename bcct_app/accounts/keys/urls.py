from django.urls import path

from bcct_app.accounts.keys import views

urlpatterns = [
    path("new/", views.create_key, name="create_key"),
    path("<uuid:public_id>/", views.show_key, name="key"),
    path("<uuid:public_id>/revoke/", views.revoke_key, name="revoke_key"),
]
