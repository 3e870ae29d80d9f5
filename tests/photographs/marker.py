"""A clinician at the marking page, who aims at the picture as the browser really shows it."""

import io
import json

import numpy as np
from PIL import ExifTags, Image
from playwright.sync_api import expect

from bcct_app.photographs.drawings import SIZE, Figure
from tests.clinical.markings import SIDES

KNOWN = {"lbc": 2.5, "bra": 3.4, "unr": 3.0}
FIGURE = Figure.measuring(**KNOWN, scar=1, colour=1, treated_side="left")
TRUTH = FIGURE.landmarks


def drawing(*, sideways=False, times=1):
    """The figure as a file to choose. A sideways one is upright only by its EXIF orientation."""
    image, exif, content = (
        FIGURE.draw().resize([n * times for n in SIZE]),
        Image.Exif(),
        io.BytesIO(),
    )
    if sideways:
        image, exif[ExifTags.Base.Orientation] = image.transpose(Image.Transpose.ROTATE_90), 6
    image.save(content, "JPEG", quality=90, exif=exif)
    return {"name": "drawing.jpg", "mimeType": "image/jpeg", "buffer": content.getvalue()}


class Marker:
    def __init__(self, page, *, touch=False, width=SIZE[0]):
        self.page, self.width = page, width
        self.fingers = page.context.new_cdp_session(page) if touch else None
        self.cut_from_top = 0

    def open(self, file):
        self.page.get_by_label("Open a photograph from this computer").set_input_files(file)
        self.wait_for_picture()

    def wait_for_picture(self):
        expect(self.page.locator("#stage img")).to_be_visible()

    def on_screen(self, point):
        """By the transform that the browser really gives the picture, which may turn it."""
        return self.page.locator("#stage img").evaluate(
            """(image, [x, y, width]) => {
                const times = image.naturalWidth / width;
                const matrix = new DOMMatrix(getComputedStyle(image).transform);
                const at = matrix.transformPoint({ x: x * times, y: y * times });
                const { left, top } = image.parentElement.getBoundingClientRect();
                return [left + at.x, top + at.y];
            }""",
            [point[0], point[1] - self.cut_from_top, self.width],
        )

    def mark(self, *points):
        for point in points:
            if self.fingers:
                self.swipe([self.on_screen(point)])
            else:
                self.page.mouse.click(*self.on_screen(point))

    def swipe(self, start, end=None):
        """Put a finger on each place in `start`, move them to `end`, and lift them."""
        moves = np.linspace(start, end, 5)[1:].tolist() if end else []
        for kind, places in (("Start", start), *(("Move", each) for each in moves), ("End", [])):
            points = [{"id": n, "x": x, "y": y} for n, (x, y) in enumerate(places)]
            self.fingers.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
            )

    def tab_to(self, selector, key="Tab"):
        for _ in range(40):
            self.page.keyboard.press(key)
            if self.page.evaluate("each => document.activeElement.matches(each)", selector):
                return
        raise AssertionError(f"The keyboard cannot reach {selector}")

    def type_marks(self, *points):
        """Steer the cross to each point with the arrow keys, and press Enter."""
        for point in points:
            box = self.page.locator("#stage .cross").bounding_box()
            cross = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            gaps = np.subtract(self.on_screen(point), cross).round().astype(int)
            for gap, keys in zip(gaps, (("Left", "Right"), ("Up", "Down")), strict=True):
                long_steps = round(gap / 20)
                for held, count in (("Shift+", long_steps), ("", gap - 20 * long_steps)):
                    for _ in range(abs(count)):
                        self.page.keyboard.press(f"{held}Arrow{keys[int(count > 0)]}")
            self.page.keyboard.press("Enter")

    def drag(self, start, end):
        self.page.mouse.move(*self.on_screen(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_screen(end), steps=4)
        self.page.mouse.up()

    def mark_breasts(self):
        self.mark(*(TRUTH[f"{side}_nipple"] for side in SIDES))
        self.mark(*(TRUTH[f"{side}_contour"][4] for side in SIDES))

    def mark_five_points_and_scale(self):
        self.mark(TRUTH["notch"], TRUTH["scale_mark"])
        self.mark_breasts()

    def sketch_outlines(self):
        self.mark(*(TRUTH[f"{side}_contour"][n] for side in SIDES for n in (0, 2, 6, 8)))

    def click(self, name):
        self.page.get_by_role("button", name=name).click()

    def score(self, scar, colour):
        self.click("Scar and colour")
        for group, grade in (("Scar visibility", scar), ("Colour difference", colour)):
            self.page.get_by_role("group", name=group).get_by_label(grade).check()

    @property
    def marking(self):
        return json.loads(self.page.locator("[name=landmarks]").input_value() or "null")

    @property
    def measures(self):
        """As the page shows them, once the server has answered for the last change."""
        expect(self.page.locator("#preview.outdated, #preview.htmx-request")).to_have_count(0)
        shown = {}
        for row in self.page.locator("[data-measure]").all():
            name = row.get_attribute("data-measure")
            values = row.locator("td").evaluate_all("t => t.map(c => c.firstElementChild?.value)")
            shown |= {n: float(v) for n, v in zip((name, f"p{name}"), values, strict=True) if v}
        return shown
