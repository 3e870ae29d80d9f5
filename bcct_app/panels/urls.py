from django.urls import include, path

from bcct_app.panels.views import importing, raters, rating, results, rounds, setup

panel = [
    path("", setup.detail, name="panel"),
    path("rule/", setup.edit, name="edit_panel"),
    path("visits/", setup.choose_visits, name="choose_visits"),
    path("discard/", setup.discard, name="discard_panel"),
    path("invite/", raters.invite, name="invite_rater"),
    path("account/", raters.add_account, name="seat_account"),
    path("rounds/<int:number>/open/", rounds.open_round, name="open_round"),
    path("rounds/<int:number>/close/", rounds.close_round, name="close_round"),
    path("finish/", rounds.finish, name="finish_panel"),
    path("import/", importing.upload, name="import_ratings"),
    path("report/", results.report, name="panel_report"),
    path("export/<str:name>", results.export, name="export_panel"),
]
seat = [
    path("link/", raters.renew_link, name="renew_rater_link"),
    path("drop/", raters.set_taking_part, {"taking_part": False}, name="drop_rater"),
    path("return/", raters.set_taking_part, {"taking_part": True}, name="return_rater"),
]
# A rater's addresses hold the panel's id and neutral numbers, and nothing of a patient's.
sitting = [
    path("", rating.overview, name="rate"),
    path("<int:round>/<int:number>/", rating.case, name="rate_case"),
    path("<int:round>/<int:number>/<int:place>/", rating.photograph, name="rate_photograph"),
]
urlpatterns = [
    path("panels/", setup.index, name="panels"),
    path("panels/new/", setup.create, name="create_panel"),
    path("panels/new/change/", setup.create, {"is_change": True}, name="create_change_panel"),
    path("panels/<uuid:public_id>/", include(panel)),
    path("panels/raters/<uuid:public_id>/", include(seat)),
    path("panels/cases/<uuid:public_id>/", results.case, name="panel_case"),
    path("panels/cases/<uuid:public_id>/withdraw/", results.withdraw, name="withdraw_case"),
    path("rate/<uuid:public_id>/", include(sitting)),
]
