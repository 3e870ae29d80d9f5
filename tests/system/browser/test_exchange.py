"""A real browser, server and worker."""

import openpyxl
from playwright.sync_api import expect

from bcct_app.exchange.uploads import LARGE_ROWS
from tests.exchange.files import text
from tests.fixtures.browser import assert_accessible, choose, create_account


def test_a_large_file_is_questioned_imported_exported_and_undone(installation, page, tmp_path):
    def press(name):
        assert_accessible(page)
        page.get_by_role("button", name=name).click()

    rows = [f"{number:05};03/04/2024;{10 + number % 30};0;1" for number in range(LARGE_ROWS + 1)]
    (path := tmp_path / "synthetic.csv").write_bytes(
        text("Who;Date;LBC;Scar;Color", *rows, "X;03/04/2024;lost;0;1")
    )
    create_account(page, installation.serve().link)

    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("File").set_input_files(path)
    press("Check the file")
    page.get_by_label("Who").select_option("Patient identifier")
    press("Read it again")
    page.get_by_label("Day first").check()
    page.get_by_label("Millimetres").check()
    press("Continue")
    expect(page.get_by_role("cell", name="3 Apr 2024").first).to_be_visible()
    expect(page.get_by_role("cell", name="lost", exact=True)).to_be_visible()
    page.get_by_label("Leave out the rows with faults").check()
    press(f"Import {len(rows):,} rows")
    expect(page.get_by_role("heading", name="The file has been imported")).to_be_visible()
    result = page.url

    page.get_by_role("link", name="See the patients").click()
    patients = page.url
    page.get_by_role("link", name="Export their assessments").click()
    choose(page, "Format", "CSV")
    press("Download")
    page.get_by_role("heading", name="Your file is ready").wait_for()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + len(rows)

    page.goto(patients)
    page.get_by_label("Identifier, or part of it").fill("00007")
    page.get_by_role("button", name="Search").click()
    press("Correct or add")
    page.get_by_role("link", name="Export her assessments").click()
    with page.expect_download() as download:
        press("Download")
    download.value.save_as(tmp_path / "export.xlsx")
    header, row = openpyxl.load_workbook(tmp_path / "export.xlsx").active.values
    exported = dict(zip(header, row, strict=True))
    assert (exported["patient_id"], exported["lbc"], exported["score"]) == ("00007", 1.7, 0.871)

    page.goto(result)
    page.get_by_role("link", name="Undo this import").click()
    press("Undo the import")
    expect(page.get_by_role("heading", name="The import has been undone")).to_be_visible()
    assert len(installation.run("export_assessments").stdout.splitlines()) == 1


def test_a_units_own_file_is_explained_imported_and_mended(installation, page, tmp_path):
    def press(name):
        assert_accessible(page)
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()

    def send(second_date):
        lines = [
            "Study number;Surgeon;BMI;Date year 1;LBC (cm) year 1;Scar year 1;LBC (cm) year 3",
            "001;Dr Wiśniewska;24,5;2023-03-14;1,2;Dobry;2,9",
            f"002;Dr. Wiśniewska;31;{second_date};4,9;-99;",
            "003;Dr Wiśniewska;22;;;;",
        ]
        (path := tmp_path / "synthetic.csv").write_bytes("\n".join(lines).encode("cp1250"))
        page.get_by_role("link", name="Import", exact=True).first.click()
        page.get_by_label("File", exact=True).set_input_files(path)
        press("Check the file")

    create_account(page, installation.serve().link)
    send("2023-04-02")
    expect(page.get_by_text("one value reads “Dr Wiœniewska”")).to_be_visible()
    page.get_by_label("Encoding").select_option("cp1250")
    press("Read it again")
    page.get_by_label("Dobry").select_option("Good")
    page.get_by_label("-99").select_option("Missing")
    press("Use these meanings")
    page.get_by_label("The same as “Dr Wiśniewska”").check()
    press("Continue")
    page.get_by_role("link", name="Keep as a variable").click()
    page.get_by_label("The patient", exact=True).check()
    press("Keep it")
    expect(page.get_by_role("cell", name="24.5").first).to_be_visible()
    press("Import 4 rows")

    send("2023-02-04")
    page.get_by_label("They correct the stored ones").check()
    press("Continue")
    page.get_by_label("Change these stored values").check()
    press("Import 1 row")
    exported = installation.run("export_assessments").stdout
    assert len(exported.splitlines()) == 1 + 4
    assert ("2023-02-04" in exported, "2023-04-02" in exported) == (True, False)
    assert exported.count("Dr Wiśniewska") == 4
