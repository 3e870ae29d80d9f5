"""What is seen inside the frame is what is stored, however the file says that it is turned."""

import io

import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.fixtures.browser import assert_accessible, create_account
from tests.fixtures.waiting import wait_for
from tests.photographs.camera_files import difference, heic_file, long_orientation, quarters
from tests.photographs.factories import image_file
from tests.system.browser.test_sending_forms import (
    end_session_at_next_request,
    notice,
    press,
    sign_in_again,
)

FRONT = "Facing, arms down"
PREVIEW = "**/photographs/preview/"


@pytest.fixture
def url(installation, page):
    server = installation.serve(command="web")
    create_account(page, server.link)
    return server.url


@pytest.fixture
def stored_pictures(installation):
    return lambda: set(installation.data_dir.glob("files/photographs/*"))


def short_orientation(orientation):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    return tags.tobytes()


def start(page, url, patient="P1"):
    page.goto(f"{url}/photographs/new/")
    page.get_by_label("Patient identifier").fill(patient)
    page.get_by_label("for her care").check()


def choose_file(page, file, name="picture", label=FRONT):
    chosen = {"name": name, "mimeType": "application/octet-stream", "buffer": file.getvalue()}
    page.get_by_label(label).set_input_files(chosen)


def shown(page):
    return page.get_by_alt_text("The chosen photograph").first


def store(page):
    press(page, "Store photographs")
    expect(page.get_by_text("Photographs stored.")).to_be_visible()


def seen_in_frame(page):
    """The screen's own pixels, without the grips."""
    frame = page.locator(".frame").first
    frame.evaluate("frame => frame.style.opacity = 0")
    return Image.open(io.BytesIO(frame.screenshot())).convert("RGB")


def test_what_was_seen_in_the_frame_is_what_is_stored(page, url, stored_pictures):
    files = {
        "long": image_file(quarters(), exif=long_orientation(6)),
        "long upside down": image_file(quarters(), exif=long_orientation(3)),
        "short": image_file(quarters(), exif=short_orientation(8)),
        "xmp": image_file(quarters(), xmp=b'<x tiff:Orientation="6"/>'),
        "png": image_file(quarters(), "PNG", exif=short_orientation(7)),
        "heic": heic_file(quarters(), exif=short_orientation(6)),
    }
    for name, file in files.items():
        earlier = stored_pictures()
        start(page, url, patient=name)
        choose_file(page, file)
        page.get_by_role("spinbutton", name="Top").fill("30")
        page.get_by_role("spinbutton", name="Left").fill("15")
        seen = seen_in_frame(page)
        assert stored_pictures() == earlier
        store(page)

        (path,) = stored_pictures() - earlier
        with Image.open(path) as kept:
            assert kept.width / kept.height == pytest.approx(seen.width / seen.height, rel=0.02)
            assert difference(kept.resize(seen.size), seen) < 4, name


def test_nothing_is_stored_until_its_picture_has_been_shown(
    installation, page, url, stored_pictures
):
    # An unfit file is refused as soon as it is chosen
    start(page, url)
    choose_file(page, io.BytesIO(b"%PDF-1.7"))
    expect(notice(page, "not a JPEG, PNG or HEIC")).to_be_visible()
    expect(page.get_by_label(FRONT)).to_have_value("")

    # While the server is slow, the form is held back
    held = []
    page.route(PREVIEW, lambda route: held.append(route))
    choose_file(page, image_file(Image.new("RGB", (500, 500))))
    expect(page.get_by_role("progressbar", name="Opening the photograph")).to_be_visible()
    press(page, "Store photographs")
    expect(notice(page, "has not been shown yet")).to_be_in_viewport()
    assert_accessible(page)

    # Another file ends the wait for the first. Its own preview fails, which also holds the form
    with page.expect_event("requestfailed"):
        choose_file(page, image_file(quarters()))
    wait_for(lambda: page.title() and len(held) == 2, "the second request")
    held[1].fulfill(status=503)
    page.unroute(PREVIEW)
    expect(notice(page, "could not be shown. The server answered with error 503")).to_be_visible()
    press(page, "Store photographs")
    expect(notice(page, "has not been shown yet")).to_be_visible()

    # Signed out, the page is hidden, and keeps the file until she is back
    end_session_at_next_request(installation, page)
    press(page, "Try again")
    sign_in_again(page)
    expect(notice(page, "You had been signed out")).to_be_visible()
    press(page, "Try again")
    expect(shown(page)).to_be_visible()
    assert not stored_pictures()

    store(page)
    (path,) = stored_pictures()
    with Image.open(path) as kept:
        assert kept.size == quarters().size


def test_a_server_that_never_answers_is_given_up_on(page, url):
    page.clock.install()
    start(page, url)
    page.route(PREVIEW, lambda route: None)
    with page.expect_request(PREVIEW):
        choose_file(page, image_file())
    page.clock.fast_forward("01:01")
    expect(notice(page, "The server could not be reached")).to_be_visible()
    press(page, "Leave this one out")
    expect(page.get_by_label(FRONT)).to_have_value("")


def test_a_file_that_changes_on_disk_is_stored_as_it_was_shown(
    page, url, stored_pictures, tmp_path
):
    start(page, url)
    quarters().save(file := tmp_path / "picture.png")
    page.get_by_label(FRONT).set_input_files(file)
    expect(shown(page)).to_be_visible()
    quarters().rotate(180).save(file)
    store(page)
    (path,) = stored_pictures()
    with Image.open(path) as kept:
        assert difference(kept, quarters()) == 0


def test_a_heic_that_is_marked_without_uploading_gets_a_way_out_and_is_not_sent(page, url):
    page.goto(f"{url}/assessments/new/mark/")
    sent = []
    page.on("request", lambda request: sent.append(request.headers.get("content-type", "")))
    choose_file(page, heic_file(quarters()), "IMG_1.HEIC", "Open a photograph from this computer")
    expect(notice(page, "Store it in her record first, or save a copy as a JPEG")).to_be_visible()
    assert set(sent) <= {"", "application/x-www-form-urlencoded"}
