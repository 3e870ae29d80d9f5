from django.urls import path

from bcct_app.jobs import views

urlpatterns = [
    path("<uuid:public_id>/", views.job, name="job"),
    path("<uuid:public_id>/progress/", views.progress, name="job_progress"),
    path("<uuid:public_id>/cancel/", views.cancel, name="cancel_job"),
]
