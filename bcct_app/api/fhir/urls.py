from django.urls import path

from bcct_app.api.fhir import views
from bcct_app.core.access import public

PATIENT, OBSERVATION = {"kind": "Patient"}, {"kind": "Observation"}

urlpatterns = [
    path("metadata", public(views.Metadata.as_view()), name="fhir_metadata"),
    path("CodeSystem", public(views.CodeSystems.as_view()), name="fhir_code_systems"),
    path("CodeSystem/bcct", public(views.ReadCodeSystem.as_view()), name="fhir_code_system"),
    path("Device/<id>", views.ReadDevice.as_view(), name="fhir_device"),
    # FHIR asks for a type's address both with and without a last slash.
    path("Patient", views.Patients.as_view(), PATIENT, name="fhir_patients"),
    path("Patient/", views.Patients.as_view(), PATIENT, name="fhir_patients"),
    path("Patient/_search", views.Search.as_view(), PATIENT, name="fhir_patient_search"),
    path("Patient/<id>", views.ReadPatient.as_view(), name="fhir_patient"),
    path("Patient/<id>/_history/<version>", views.ReadPatient.as_view(), name="fhir_patient"),
    path("Observation", views.Observations.as_view(), OBSERVATION, name="fhir_observations"),
    path("Observation/", views.Observations.as_view(), OBSERVATION, name="fhir_observations"),
    path(
        "Observation/_search", views.Search.as_view(), OBSERVATION, name="fhir_observation_search"
    ),
    path("Observation/<id>", views.ReadObservation.as_view(), name="fhir_observation"),
    path(
        "Observation/<id>/_history/<version>",
        views.ReadObservation.as_view(),
        name="fhir_observation",
    ),
    path("", views.Unknown.as_view(), name="fhir_root"),
    path("<path:rest>", views.Unknown.as_view(), name="fhir_unknown"),
]
