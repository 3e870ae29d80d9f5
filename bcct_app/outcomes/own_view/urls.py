from django.urls import path

from bcct_app.outcomes.own_view import views

urlpatterns = [
    path("own-view/unhappy/", views.unhappy_patients, name="own_view_unhappy"),
    path("sheet/", views.sheet_page, name="patient_sheet"),
    path("sheet/sheet.pdf", views.sheet_pdf, name="patient_sheet_pdf"),
]
