from django.urls import path

from bcct_app.follow_up.views import endings, listing, schedules

urlpatterns = [
    path("follow-up/", listing.index, name="follow_up"),
    path("follow-up/patients.csv", listing.download, name="follow_up_csv"),
    path("follow-up/schedules/", schedules.index, name="schedules"),
    path("follow-up/schedules/new/", schedules.add, name="add_schedule"),
    path("follow-up/schedules/<uuid:public_id>/", schedules.change, name="change_schedule"),
    path("follow-up/schedules/<uuid:public_id>/remove/", schedules.remove, name="remove_schedule"),
    path("patients/<uuid:public_id>/follow-up/end/", endings.end, name="end_follow_up"),
    path("patients/<uuid:public_id>/follow-up/resume/", endings.resume, name="resume_follow_up"),
]
