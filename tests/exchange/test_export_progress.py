"""How far an export says that it has got."""

import io

import pytest

from bcct_app.exchange import exporting
from bcct_app.exchange.exporting import progress
from tests.exchange.exports import content, table
from tests.factories import assess, register

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def three_patients(monkeypatch):
    monkeypatch.setattr(progress, "STEPS_BETWEEN_REPORTS", 1)
    assess("P1", operator="Ana")
    assess("P1", operator="Rui")
    assess("P2")
    register("P3")


@pytest.mark.parametrize(
    ("format", "choices", "steps"),
    [
        *((format, {}, 3) for format in exporting.FORMATS),
        ("csv", {"rows": "visit", "coded": True}, 3),
        ("csv", {"rows": "patient"}, 6),
        ("csv", {"landmarks": True}, 6),
    ],
)
def test_progress_rises_step_by_step_to_its_total(format, choices, steps):
    told = []
    content(format, **choices, progress=lambda *figures: told.append(figures))
    assert told == sorted(told)
    assert set(told) == {(done, steps) for done in range(1, steps + 1)}


def test_an_error_raised_by_progress_stops_the_export():
    def cancel(done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        exporting.write_export(file := io.BytesIO(), table(progress=cancel))
    assert b"P2" not in file.getvalue()
