"""The clinic visit in a second browser engine."""

from selenium.webdriver.common.by import By

from tests.fixtures.browser import PASSWORD
from tests.fixtures.firefox import find, wait_until
from tests.photographs.torsos import torso
from tests.system.browser.test_visit import RETURNING_PATIENT

PICTURES_LOADED = """
return performance.getEntriesByType("resource")
    .filter(({ name }) => /photographs.[-0-9a-f]{36}/.test(name))
    .filter(({ responseStatus }) => responseStatus === 200)
    .length
"""


def test_a_visit_is_photographed_graded_and_shown(firefox, installation, tmp_path):
    # Given a returning patient, and a clinician who is signed in
    installation.python(RETURNING_PATIENT)
    picture = tmp_path / "synthetic.jpg"
    picture.write_bytes(torso().jpeg)
    firefox.get(installation.serve(command="web").link)
    find(firefox, "[name=username]").send_keys("admin")
    for field in firefox.find_elements(By.CSS_SELECTOR, "main [type=password]"):
        field.send_keys(PASSWORD)
    find(firefox, "button", "Create account").click()

    # When she is found and photographed, and the proposed marking is accepted
    find(firefox, "#q").send_keys("p-017")
    find(firefox, "button", "Search").click()
    button = find(firefox, "label", "Photograph and grade")
    button.find_element(By.TAG_NAME, "input").send_keys(str(picture))
    find(firefox, ".tools button", "Accept and save").click()

    # Then the result has a grade, and the photograph once it is asked for
    find(firefox, "[role=status]", "Assessment saved.")
    assert find(firefox, "#result .badge").text in ("Excellent", "Good", "Fair", "Poor")
    assert firefox.execute_script(PICTURES_LOADED) == 0
    find(firefox, "button", "Show photograph").click()
    wait_until(firefox, lambda: firefox.execute_script(PICTURES_LOADED) == 1)

    # And her page has both visits, and a menu that opens
    find(firefox, "a", "Patient P-017").click()
    find(firefox, "button", "Correct or add").click()
    find(firefox, "a", "History of changes").click()
    find(firefox, "td", "Photograph added")
