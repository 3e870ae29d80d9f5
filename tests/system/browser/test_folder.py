"""A folder of synthetic pictures goes in by its page, whatever happens to the tab or the line."""

from zipfile import ZipFile

from PIL import Image
from playwright.sync_api import expect

from tests.fixtures.browser import assert_accessible, choose, create_account
from tests.photographs.camera_files import heic_file, quarters
from tests.photographs.factories import image_file
from tests.system.browser.folders import choose_folder, press_store, send_folder
from tests.system.browser.test_cropping import short_orientation

STORE = "**/imports/folder/file/"
STORED = """
for each in Photograph.objects.order_by("visit__patient__identifier", "visit__label"):
    her = each.visit.patient
    print(her.identifier, each.visit.label, each.width, each.height, her.study, sep="|")
"""


def write_folder(folder):
    folder.mkdir()
    files = {
        "P1_year 1.JPG": image_file(quarters(), exif=short_orientation(6)),
        "P1_year 3.heic": heic_file(quarters()),
        "AB_7_year 1.jpg": image_file(Image.new("RGB", (600, 400), "tan")),
        "Mrs Example.jpg": image_file(Image.new("RGB", (600, 400), "teal")),
        "P2_year 1.jpg": image_file(Image.new("RGB", (600, 400), "plum")),
        "P3_year 1.jpg": image_file(Image.new("RGB", (600, 400), "gold")),
        "P4_year 1.png": image_file(Image.new("RGB", (600, 400), "navy"), "PNG"),
        "P5_year 1.png": image_file(Image.new("RGB", (600, 400), "navy"), "PNG"),
    }
    for name, file in files.items():
        (folder / name).write_bytes(file.getvalue())
    (folder / "P6_year 1.jpg").write_bytes(b"not a picture")
    (folder / ".DS_Store").write_bytes(b"clutter")
    return folder


def change(page, name):
    page.get_by_role("button", name=f"Change {name}").click()
    return page.get_by_role("dialog")


def test_a_folder_survives_a_dropped_connection_and_a_closed_tab(installation, page, tmp_path):
    server = installation.serve(command="web")
    create_account(page, server.link)
    folder = write_folder(tmp_path / "trial")
    tab = page.context.new_page()

    # Given that the names are checked and mended, and a crop is chosen
    choose_folder(tab, server.url, folder)
    expect(tab.get_by_label("Pattern of the names")).to_have_value("{patient_id}_{visit}")
    expect(tab.get_by_role("row", name="P4_year 1.png It is")).to_contain_text("as P5_year 1.png")
    choose(tab, "split in several ways", "patient “AB_7”, visit “year 1”")
    dialog = change(tab, "Mrs Example.jpg")
    dialog.get_by_label("Patient identifier").fill("P9")
    dialog.get_by_label("Left").fill("50")
    assert_accessible(tab)
    dialog.get_by_role("button", name="Use this").click()
    change(tab, "P3_year 1.jpg").get_by_role("button", name="Leave it out").click()
    tab.locator("#crop-all").get_by_label("Top").fill("25")
    expect(tab.locator("#summary")).to_contain_text("Ready: 6 photographs of 5 patients (5 new).")
    expect(tab.locator("#sheet img:visible")).to_have_count(6)
    press_store(tab)
    expect(tab.get_by_text("Say what the patients have consented to.")).to_be_visible()
    assert_accessible(tab)
    choose(tab, "has consented", "Her care")
    tab.get_by_label("Study").fill("Synthetic")

    # When the line goes dead after three files, and the tab is closed
    tab.route(STORE, lambda route: route.abort())
    tab.route(STORE, lambda route: route.continue_(), times=3)
    press_store(tab)
    expect(tab.locator("#progress")).to_contain_text("3 of 6. The server could not be reached.")
    tab.close()
    installation.run("backup", "backup.zip")
    with ZipFile(installation.folder / "backup.zip") as backup:
        backed_up = b"".join(map(backup.read, backup.namelist()))
    assert b"AB_7" in backed_up
    assert b"crops" not in backed_up

    # Then another tab says how far it got, and carries on with the same choices
    page.goto(f"{server.url}/imports/folder/")
    expect(page.get_by_text("3 of 6 are stored")).to_be_visible()
    choose_folder(page, server.url, folder)
    expect(page.locator("#crop-all").get_by_label("Top")).to_have_value("25")
    expect(page.locator("#summary")).to_contain_text("Stored already: 3.")
    page.route(STORE, lambda route: route.abort(), times=2)
    press_store(page)
    expect(page.locator("#outcome")).to_have_text(
        "Stored 2 photographs. Not stored: 3, listed below."
    )
    expect(page.locator("#unused")).to_contain_text("P6_year 1.jpg: This file is not a JPEG")
    assert installation.python(STORED).splitlines() == [
        "AB_7|year 1|600|300|Synthetic",
        "P1|year 1|400|450|Synthetic",
        "P1|year 3|600|300|Synthetic",
        "P2|year 1|600|300|Synthetic",
        "P9||300|400|Synthetic",
    ]

    # And the same picture under another name and crop is known again
    again = tmp_path / "again"
    again.mkdir()
    (folder / "P2_year 1.jpg").rename(again / "P2_Year 1 copy.jpg")
    assert "Stored 0 photographs. Stored before" in send_folder(page, server.url, again)
    assert len(list(installation.data_dir.glob("files/*/*"))) == 5
