"""The hospital's sign-on in a real browser, against a real server and a provider on loopback."""

from playwright.sync_api import expect

from tests.fixtures.browser import PASSWORD, assert_accessible, create_account
from tests.fixtures.sign_on import CLIENT_ID, CLIENT_SECRET, running_provider
from tests.system.browser.test_accounts import Clock, press


def sign_on(page, subject):
    press(page, "Use your hospital account", "link")
    page.get_by_placeholder("sub").fill(subject)
    press(page, "Authorize")


def set_up_groups(page):
    press(page, "Admin panel", "link")
    press(page, "Sign-on groups", "link")
    press(page, "Add a group", "link")
    page.get_by_label("Group", exact=True).fill("/breast unit")
    page.get_by_label("Every patient").check()
    press(page, "Save")
    expect(page.get_by_role("row", name="/breast unit Clinician All")).to_be_visible()
    press(page, "Sign out")


def test_a_shared_computer_from_the_first_group_to_an_emergency(installation, page):
    with running_provider() as provider:
        provider.person("1", preferred_username="Admin", groups=["/breast unit"])
        provider.person("2", preferred_username="bea", roles="/breast unit")
        provider.person("3", preferred_username="carl", groups=["/porters"])
        installation.environment |= {
            "BCCT_OIDC_ISSUER": provider.issuer,
            "BCCT_OIDC_CLIENT_ID": CLIENT_ID,
            "BCCT_OIDC_CLIENT_SECRET": CLIENT_SECRET,
        }
        server = installation.serve(command="web")
        clock = Clock(installation, page.context)
        create_account(page, server.link, "admin")
        set_up_groups(page)

        # Nobody gets in without a role.
        assert_accessible(page)
        sign_on(page, "3")
        expect(page.get_by_text("None of your groups gives you a role")).to_be_visible()
        assert_accessible(page)

        # A namesake of the administrator is someone else. She half fills a form, and walks away.
        page.goto(f"{server.url}/assessments/new/")
        sign_on(page, "1")
        expect(page.get_by_role("link", name="Your account: Admin-2")).to_be_visible()
        expect(page.get_by_role("link", name="Admin panel")).to_be_hidden()
        page.get_by_label("Patient identifier").fill("0012")
        page.get_by_label("LBC (cm)").fill("1.2")
        expect(page.locator("#preview .verdict")).to_be_visible()
        clock.leave(-1)
        expect(page.get_by_label("Patient identifier")).to_be_hidden()

        # A colleague takes over, and walks away too.
        colleague = page.context.new_page()
        colleague.goto(f"{server.url}/assessments/new/")
        sign_on(colleague, "2")
        colleague.get_by_label("Patient identifier").fill("0013")
        expect(page.get_by_text("Someone else is now signed in")).to_be_visible()

        # She comes back to her typing, and her colleague's is kept.
        with page.expect_popup() as opened:
            press(page, "Sign in again", "link")
        press(opened.value, "Sign bea out")
        with opened.value.expect_event("close"):
            sign_on(opened.value, "1")
        expect(colleague.get_by_label("Patient identifier")).to_be_hidden()
        expect(colleague.get_by_label("Patient identifier")).to_have_value("0013")
        expect(page.get_by_label("Patient identifier")).to_have_value("0012")
        press(page, "Save assessment")
        expect(page.get_by_text("Assessment saved.")).to_be_visible()
        press(page, "Sign out")

    # The provider is down.
    press(page, "Use your hospital account", "link")
    expect(page.get_by_text("sign-on is not answering")).to_be_visible()
    press(page, "Use a local account", "link")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.get_by_role("link", name="Admin panel")).to_be_visible()
    assert "could not be reached" in server.output
    assert CLIENT_SECRET not in server.output
