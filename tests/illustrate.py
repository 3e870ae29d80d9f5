"""Retake the manual's pictures from a new demonstration: python -m tests.illustrate"""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.fixtures.browser import BROWSERS, create_account
from tests.fixtures.processes import ROOT, Installation

FOLDER = ROOT / "docs/pictures"
WIDTH = 1024  # A tablet on its side.


def take(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    page.wait_for_timeout(1000)  # A photograph may still be on its way.
    page.screenshot(path=FOLDER / f"{name}.png")


def follow(page: Page, link: str) -> None:
    with page.expect_navigation():
        page.get_by_role("link", name=link).first.click()


def illustrate(page: Page) -> None:
    take(page, "home", 720)
    follow(page, "DEMO-201")
    her_page = page.url
    take(page, "patient", 940)

    page.locator(".her-visits a:has(.badge)").first.click()
    page.get_by_role("button", name="Show photograph").click()
    take(page, "result", 720)
    follow(page, "Side by side")
    page.get_by_role("button", name="Show photographs").click()
    take(page, "side-by-side", 1400)

    page.goto(her_page)
    page.get_by_role("button", name="Try a synthetic drawing").click()
    page.locator("#stage .point").first.wait_for()
    take(page, "marking", 720)

    page.on("dialog", lambda dialog: dialog.accept())  # The marking is not saved.
    follow(page, "Outcomes")
    page.goto(f"{page.url}?by=surgeon")
    take(page, "outcomes", 960)
    follow(page, "Sheet to show a patient")
    take(page, "sheet", 900)


def main() -> None:
    chromium = next(filter(None, map(shutil.which, BROWSERS)))
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Installation(Path(folder))) as installation,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(executable_path=chromium).new_page(locale="en-GB")
        create_account(page, installation.serve("--demo").link)
        illustrate(page)


if __name__ == "__main__":
    main()
