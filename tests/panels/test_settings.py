import pytest

from bcct_app.panels import rounds, setup
from bcct_app.panels.models import State
from tests.factories import ACTOR
from tests.panels.factories import panel, url, visit

pytestmark = pytest.mark.django_db


def test_a_panels_form_opened_before_a_colleagues_change_cannot_undo_it(data_manager):
    delphi = panel(seats=0, opened=False, name="Spring", most_rounds=3)
    address = url("edit_panel", delphi)
    stale = data_manager.get(address).context["form"].initial
    setup.change_panel(actor=ACTOR, panel=delphi, most_rounds=2)

    page = data_manager.post(address, stale | {"name": "Summer"}).text

    delphi.refresh_from_db()
    assert (delphi.name, delphi.most_rounds) == ("Spring", 2)
    assert "Someone else changed this panel" in page
    assert 'value="Summer"' in page

    latest = data_manager.get(address).context["form"].initial
    data_manager.post(address, latest | {"name": "Summer"})

    delphi.refresh_from_db()
    assert (delphi.name, delphi.most_rounds) == ("Summer", 2)


def test_a_page_that_offered_to_delete_a_draft_cannot_abandon_it_once_it_runs(data_manager):
    delphi = panel(visit(), opened=False)
    address = url("discard_panel", delphi)
    stale = data_manager.get(address).context["form"].initial
    rounds.open_round(actor=ACTOR, panel=delphi, number=1)

    page = data_manager.post(address, stale).text

    delphi.refresh_from_db()
    assert delphi.state == State.RUNNING
    assert "Someone else started this panel" in page

    data_manager.post(address, data_manager.get(address).context["form"].initial)

    delphi.refresh_from_db()
    assert delphi.state == State.ABANDONED
