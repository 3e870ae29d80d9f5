from django.urls import path

from bcct_app.photographs.views import evidence, marking, photographs, unowned, visit

urlpatterns = [
    path("photographs/new/", photographs.add, name="add_photographs"),
    path("photographs/preview/", photographs.preview, name="preview_photograph"),
    path("photographs/trace/", visit.trace, name="trace_unstored"),
    path("photographs/drawing/", visit.drawing, name="synthetic_drawing"),
    path("photographs/<uuid:public_id>/", photographs.image, name="photograph"),
    path("photographs/<uuid:public_id>/delete/", photographs.delete, name="delete_photograph"),
    path("photographs/<uuid:public_id>/mark/", marking.mark_stored, name="mark_photograph"),
    path("photographs/<uuid:public_id>/trace/", marking.trace, name="trace_photograph"),
    path("patients/<uuid:public_id>/photographs/new/", photographs.add, name="add_photographs"),
    path("patients/<uuid:public_id>/consent/", photographs.decide, name="consent"),
    path("patients/<uuid:public_id>/photograph/", visit.photograph, name="photograph_visit"),
    path("patients/<uuid:public_id>/photograph/consent/", visit.ask_consent, name="first_consent"),
    path("patients/<uuid:public_id>/mark/", marking.mark_local, name="mark"),
    path("visits/<uuid:public_id>/photographs/", photographs.gallery, name="photographs"),
    path("visits/<uuid:public_id>/photographs/new/", photographs.add_to_visit, name="add_to_visit"),
    path("visits/<uuid:public_id>/correct/", photographs.redate, name="redate_visit"),
    path("assessments/new/mark/", marking.mark_local, name="mark"),
    path("assessments/<uuid:public_id>/mark/", marking.edit_marking, name="edit_marking"),
    path(
        "assessments/<uuid:public_id>/mark/<uuid:picture>/",
        marking.edit_marking,
        name="edit_marking",
    ),
    path(
        "assessments/<uuid:public_id>/photograph/", visit.photograph_again, name="photograph_again"
    ),
    path("assessments/<uuid:public_id>/unmark/", marking.unmark, name="unmark"),
    path("admin/proposals/", evidence.report, name="proposal_report"),
    path("photographs/unowned/", unowned.review, name="unowned_files"),
]
