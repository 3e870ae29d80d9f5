"""Markings for tests: the Porto cohort's, and one whose measures can be worked out by hand."""

import csv

SIDES = ("image_left", "image_right")

# At 10 pixels to the cm. Nipples: 10 cm out and 20 down, against 13 out and 16 down.
FIVE_POINTS = {
    "notch": [300, 50],
    "scale_mark": [300, 300],
    "image_left_nipple": [200, 250],
    "image_right_nipple": [430, 210],
    "image_left_lowest": [200, 300],
    "image_right_lowest": [420, 280],
}


def without(marking, *names):
    return {name: value for name, value in marking.items() if name not in names}


def porto(reference_dir):
    """Each real marking, with the row of measures that BCCT.core gave for it."""
    folder = reference_dir / "data" / "porto"
    tables = [(folder / f"{name}.csv").read_text() for name in ("landmarks", "assessments")]
    for points, row in zip(*(csv.DictReader(each.splitlines()) for each in tables), strict=True):
        assert (points["patient_id"], points["operator"]) == (row["patient_id"], row["operator"])
        yield _marking(points), {name.lower(): value for name, value in row.items()}


def _marking(row):
    def point(name):
        return [float(row[f"{name}_x"]), float(row[f"{name}_y"])]

    marking = {name: point(name) for name in ("notch", "scale_mark")}
    for side in SIDES:
        marking[f"{side}_nipple"] = point(f"{side}_nipple")
        marking[f"{side}_contour"] = [point(f"{side}_contour_{n}") for n in range(1, 18)]
    return marking | {"scale_cm": float(row["scale_cm"])}
