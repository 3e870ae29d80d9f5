from django.urls import include, path

from bcct_app.studies.views import observers, queues, reading, unmarked

queue = [
    path("", queues.detail, name="queue"),
    path("visits/", queues.choose_visits, name="choose_queue_visits"),
    path("photographs/", queues.cases, name="queue_cases"),
    path("invite/", observers.invite, name="invite_observer"),
    path("account/", observers.add_account, name="seat_observer"),
    path("close/", queues.close, name="close_queue"),
    path("delete/", queues.delete, name="delete_queue"),
]
seat = [
    path("link/", observers.renew_link, name="renew_observer_link"),
    path("drop/", observers.set_taking_part, {"taking_part": False}, name="drop_observer"),
    path("return/", observers.set_taking_part, {"taking_part": True}, name="return_observer"),
]
# An observer's addresses name the queue and their own reading, so a repeat's are new to them.
worklist = [
    path("", reading.read_next, name="read_next"),
    path("<uuid:reading_id>/", reading.read, name="read"),
    path("<uuid:reading_id>/picture/", reading.picture, name="reading_picture"),
    path("<uuid:reading_id>/trace/", reading.trace, name="trace_reading"),
]
urlpatterns = [
    path("queues/", queues.index, name="queues"),
    path("queues/new/", queues.create, name="create_queue"),
    path("queues/<uuid:public_id>/", include(queue)),
    path("queues/<uuid:public_id>/agreement/", include("bcct_app.studies.agreement.urls")),
    path("queues/observers/<uuid:public_id>/", include(seat)),
    path("read/<uuid:public_id>/", include(worklist)),
    path("photographs/unmarked/", unmarked.listing, name="unmarked_photographs"),
]
