"""A panel that release 1.0.0 left in its first round can be carried on to its end."""

from tests.releases.freeze import RELEASES, thaw

CARRY_ON = """
from django.test.utils import setup_test_environment
from tests.accounts.people import sign_in
from tests.panels.factories import finish, seated, url

setup_test_environment()
panel = Panel.objects.get(state="running")
case = panel.cases.get()
answers = {"grade": "good", "scar": "good", "colour": "good"}
seated(panel, "newcomer").post(url("rate_case", panel, 1, case.number), answers)
finish(panel)
assert "newcomer" in sign_in("admin").get(url("panel_report", panel)).text
visit = Visit.objects.get(panel_cases=case)
print(visit.grade, visit.grade_source)
"""


def test_a_third_rating_settles_the_case_that_two_stored_ones_had_split(installation):
    thaw(next(each for each in RELEASES if each.name == "1.0.0"), installation)
    installation.run("migrate", "--skip-checks")
    assert installation.python(CARRY_ON) == "good panel"
