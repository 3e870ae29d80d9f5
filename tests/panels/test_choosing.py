import pytest

from bcct_app.patients.fields import NO_STUDY
from tests.outcomes.cases import term
from tests.panels.factories import panel, url, visit

pytestmark = pytest.mark.django_db


def test_visits_are_chosen_by_study_and_centre_but_never_by_arm(data_manager):
    visit("F1", study="Fast", centre="North", arm="Boost")
    visit("F2", study="Fast", centre="South", arm="Control")
    visit("U", centre="North")
    address = url("choose_visits", panel(opened=False))

    def found(**choices):
        page = data_manager.get(address, choices).context["page"]
        return [each.patient.identifier for each in page]

    assert found(study=term("Fast")) == ["F1", "F2"]
    assert found(centre=term("North")) == ["F1", "U"]
    assert found(study=NO_STUDY) == ["U"]
    assert found(arm=term("Boost")) == ["F1", "F2", "U"]
