"""Nothing typed is lost when a form cannot be sent, and no button is ignored."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import PASSWORD, TABLET, assert_accessible, choose, create_account
from tests.photographs.marker import Marker, drawing

PANEL = """
from tests.panels.factories import panel, visit
print(panel(visit("P1"), seats=0).get_absolute_url())
"""
PANEL_WITH_HER_SEAT = """
from bcct_app.accounts.models import User
from bcct_app.panels import raters
from tests.factories import ACTOR
from tests.panels.factories import panel, visit
delphi = panel(visit("P1"), seats=0)
raters.add_rater(actor=ACTOR, panel=delphi, name="Simulated A", user=User.objects.get())
print(delphi.get_absolute_url())
"""


@pytest.fixture
def url(installation, page):
    """The address of a server at which `page` is signed in."""
    server = installation.serve(command="web")
    page.set_viewport_size(TABLET)
    create_account(page, server.link)
    return server.url


def sql(installation, statement):
    with closing(sqlite3.connect(installation.data_dir / "bcct.sqlite3")) as database, database:
        return database.execute(statement).fetchall()


def end_session_at_next_request(installation, page):
    """Any sooner, and the page's own poll might notice first and hide what is to be pressed."""
    pending = ["DELETE FROM django_session"]

    def end_session(route, request):
        # Only a form that is about to be sent asks about the session with a plain GET.
        is_plain_get = request.method == "GET" and "hx-request" not in request.headers
        if pending and (is_plain_get or not request.url.endswith("/accounts/session/")):
            sql(installation, pending.pop())
        route.fallback()

    page.route("**/*", end_session)


def press(page, name):
    page.get_by_role("button", name=name).click()


def notice(page, text):
    return page.get_by_role("alert").filter(has_text=text)


def type_an_assessment(page, url):
    page.goto(f"{url}/assessments/new/")
    page.get_by_label("Patient identifier").fill("0012")
    choose(page, "Your own grade", "Fair")
    page.get_by_label("LBC (cm)").fill("1.2")
    choose(page, "Scar visibility", "Good")
    choose(page, "Colour difference", "Good")
    expect(page.locator("#preview:not(.outdated)")).to_contain_text("Score 1.71")


def sign_in_again(page):
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in again").click()
    tab = opened.value
    tab.get_by_label("Username").fill("admin")
    tab.get_by_label("Password").fill(PASSWORD)
    with tab.expect_event("close"):
        press(tab, "Sign in")


def test_a_typed_assessment_outlives_every_failure_and_is_saved_once(installation, page, url):
    # Given a typed assessment with its preview
    type_an_assessment(page, url)
    verdict = page.locator("#preview .verdict")

    # When the network fails, the old grade goes, and Save says that it did not save
    page.context.set_offline(True)
    page.get_by_label("LBC (cm)").fill("4.2")
    expect(notice(page, "could not be brought up to date")).to_be_visible()
    expect(verdict).to_be_hidden()
    press(page, "Save assessment")
    expect(notice(page, "Not saved. The server could not be reached.")).to_be_in_viewport()
    assert_accessible(page)

    # When the preview meets an error she is told, and trying again brings the new grade
    page.context.set_offline(False)
    page.route("**/preview/", lambda route: route.fulfill(status=503), times=1)
    press(page, "Try again")
    expect(notice(page, "error 503")).to_be_visible()
    press(page, "Try again")
    expect(verdict).to_be_visible()
    expect(page.locator("#preview")).not_to_contain_text("Score 1.71")
    expect(notice(page, "up to date")).to_have_count(0)

    # When the server fails in the middle of saving, the page stays
    sql(
        installation,
        "CREATE TRIGGER broken BEFORE INSERT ON patients_assessment BEGIN SELECT fault(); END",
    )
    press(page, "Save assessment")
    expect(notice(page, "Not saved. The server answered with error 500.")).to_be_visible()
    sql(installation, "DROP TRIGGER broken")

    # When an import holds the database, she is told so and the page stays
    with closing(sqlite3.connect(installation.data_dir / "bcct.sqlite3")) as importer:
        importer.execute("BEGIN IMMEDIATE")
        press(page, "Save assessment")
        expect(notice(page, "Not saved. The database is busy")).to_be_in_viewport()

    # When her session is ended elsewhere, Save hides the page until she has signed in again
    end_session_at_next_request(installation, page)
    press(page, "Save assessment")
    expect(page.get_by_label("Patient identifier")).to_be_hidden()
    sign_in_again(page)
    expect(notice(page, "Not saved. You had been signed out.")).to_be_visible()

    # Then Save stores what she typed, once, and the browser has kept none of it
    stored = page.evaluate("[localStorage, sessionStorage].flatMap(Object.values)")
    assert stored == ["/assessments/new/"]  # htmx notes the page's path.
    press(page, "Save assessment")
    expect(page.get_by_text("Assessment saved.")).to_be_visible()
    assert sql(installation, "SELECT lbc FROM patients_assessment") == [(4.2,)]


def test_a_marking_is_not_saved_under_whoever_signed_in_next(installation, page, url):
    # Given a marking, and a colleague's link
    page.goto(f"{url}/accounts/invite/")
    choose(page, "Role", "Clinician")
    press(page, "Create link")
    link = page.locator(".secret").inner_text()
    page.goto(f"{url}/assessments/new/mark/")
    marker = Marker(page)
    marker.open(drawing())
    page.get_by_label("Patient identifier").fill("0013")
    marker.mark_five_points_and_scale()
    assert marker.measures

    # When the network fails, the measures leave the picture and Save keeps the work
    page.context.set_offline(True)
    marker.score("Good", "Good")
    expect(page.locator("#warning")).to_contain_text("The server gave no measures")
    expect(page.locator("#stage")).not_to_contain_text("LBC")
    press(page, "Save assessment")
    expect(notice(page, "Not saved. The server could not be reached.")).to_be_visible()
    page.context.set_offline(False)

    # When the colleague signs in on this browser, and Save is pressed before the page has heard
    page.route("**/accounts/session/", lambda route: route.abort())
    account = {"username": "rui", "password": PASSWORD, "again": PASSWORD}
    token = page.locator("#marking [name=csrfmiddlewaretoken]").input_value()
    page.request.post(link, form=account | {"csrfmiddlewaretoken": token})
    press(page, "Save assessment")

    # Then nothing is stored
    expect(notice(page, "Not saved. You had been signed out.")).to_be_visible()
    assert sql(installation, "SELECT id FROM patients_assessment") == []


def test_a_raters_answers_outlive_a_failed_network(installation, page, url):
    # Given a case that was answered while offline
    page.goto(url + installation.python(PANEL_WITH_HER_SEAT))
    page.get_by_role("link", name="Rate the cases").click()
    page.get_by_role("link", name="Start").click()
    page.wait_for_load_state()
    page.context.set_offline(True)
    page.keyboard.type("222")

    # When she moves on she is stopped, and once the network is back her answers go with her
    press(page, "Next case")
    expect(notice(page, "Not saved.")).to_be_visible()
    page.context.set_offline(False)
    press(page, "Next case")
    expect(page.get_by_text("You have rated every case")).to_be_visible()


def test_the_ticks_on_a_sheet_of_ratings_outlive_an_ended_session(installation, page, url):
    # Given a sheet of ratings with one of its columns ticked
    page.goto(url + installation.python(PANEL))
    page.get_by_role("link", name="Import ratings").click()
    sheet = b"patient_id,Simulated B,Simulated C\nP1,good,fair\n"
    page.get_by_label("File").set_input_files(
        {"name": "b.csv", "mimeType": "text/csv", "buffer": sheet}
    )
    page.get_by_label("Simulated B").check()
    expect(page.get_by_text("Store 1 rating in round 1")).to_be_visible()

    # When she ticks the other after her session has ended, both ticks are there on her return
    end_session_at_next_request(installation, page)
    page.get_by_label("Simulated C").click()
    sign_in_again(page)
    expect(notice(page, "You had been signed out.")).to_be_visible()
    expect(page.get_by_text("Store 1 rating in round 1")).to_be_hidden()
    press(page, "Try again")
    expect(page.get_by_text("Store 2 ratings in round 1")).to_be_visible()


def test_any_other_form_keeps_its_typing_while_offline(installation, page, url):
    # Given a form with no script of its own
    page.goto(f"{url}/accounts/keys/new/")
    page.get_by_label("Name").fill("pacs")

    # When it is sent while offline, it stays and says so
    page.context.set_offline(True)
    press(page, "Create key")
    expect(notice(page, "Not saved. The server could not be reached.")).to_be_in_viewport()

    # Then the same button saves it once the network is back
    page.context.set_offline(False)
    press(page, "Create key")
    expect(page.locator(".secret")).to_be_visible()
    assert sql(installation, "SELECT name FROM accounts_apikey") == [("pacs",)]


def test_sign_out_does_not_wait_for_a_form_that_is_being_sent(page, url):
    # Given a form that is waiting for a slow server
    page.goto(f"{url}/accounts/keys/new/")
    page.get_by_label("Name").fill("pacs")
    page.route("**/accounts/session/", lambda route: None)
    press(page, "Create key")
    expect(page.locator("form[aria-busy]")).to_be_visible()

    # When she signs out, then she is signed out
    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_sign_out_says_so_if_it_cannot_reach_the_server(page, url):
    # Given no network
    page.goto(f"{url}/patients/")
    page.context.set_offline(True)

    # When she signs out, then she is told that she has not
    press(page, "Sign out")
    expect(notice(page, "You are still signed in.")).to_be_in_viewport()

    # When the server answers though the browser has no network, as on one computer, it works
    page.context.set_offline(False)
    page.evaluate("Object.defineProperty(navigator, 'onLine', {value: false})")
    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_download_holds_up_only_a_second_press_of_its_own_button(installation, page, url):
    # Given a stopped clock, so that every press comes straight after the last
    page.goto(f"{url}/export/")
    page.evaluate("performance.now = () => 0")
    names = []
    page.on("download", lambda download: names.append(download.suggested_filename))

    # When she presses Download twice, and then asks for another format
    with page.expect_download():
        press(page, "Download")
    press(page, "Download")
    page.locator("[name=format]:not(:checked)").first.check()
    with page.expect_download():
        press(page, "Download")

    # Then Sign out works at once, and she has had one file of each kind
    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert sorted(name.rpartition(".")[2] for name in names) == ["csv", "xlsx"]
