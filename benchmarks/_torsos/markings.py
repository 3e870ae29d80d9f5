"""The markings that torsos are drawn over."""

from typing import Any

import numpy as np
import pandas as pd

from bcct_app.clinical import asymmetry
from bcct_app.clinical.landmarks import SIDES, Marking
from benchmarks._data import reference_table

POINTS = ("notch", "scale_mark", *(f"{side}_nipple" for side in SIDES))
CONTOURS = tuple(f"{side}_contour" for side in SIDES)
PORTO_CONTOUR_POINTS = 17

# In cm. Its LBC is 1.5.
INVENTED: Marking = {
    "notch": [0, 0],
    "scale_mark": [0, 25],
    "scale_cm": 25,
    "image_left_nipple": [-11, 20],
    "image_right_nipple": [10.8, 18.6],
    "image_left_contour": [
        *([-15.6, 9], [-15.7, 13], [-16.2, 17.5], [-15, 22.2], [-10.6, 24.5]),
        *([-5.8, 22.8], [-2.2, 18.8], [-0.5, 14], [-0.1, 9.5]),
    ],
    "image_right_contour": [
        *([15.4, 9], [15.3, 12.6], [15.6, 16.6], [14.4, 20.9], [10.3, 23]),
        *([5.7, 21.6], [2.2, 18], [0.5, 13.7], [0.1, 9.5]),
    ],
}


def held_out_markings() -> list[Marking]:
    """Every operator's marking of the Porto patients that the shape prior was not fitted to.

    Those are the second, fourth and so on by identifier. All come once before any repeats.
    """
    table = reference_table("porto/landmarks.csv")
    held_out = sorted(table["patient_id"].unique())[1::2]
    table = table[table["patient_id"].isin(held_out)].sort_values(["operator", "patient_id"])
    return [_marking(row) for _, row in table.iterrows()]


def in_centimetres(marking: Marking) -> dict[str, Any]:
    """The points of a marking with a scale mark and both contours, as arrays from its notch."""
    height = marking["scale_mark"][1] - marking["notch"][1]
    cm = marking.get("scale_cm", asymmetry.USUAL_SCALE_CM) / height
    points = {name: cm * np.subtract(marking[name], marking["notch"]) for name in POINTS + CONTOURS}
    for name in CONTOURS:
        starts_at_the_midline = abs(points[name][0, 0]) < abs(points[name][-1, 0])
        if starts_at_the_midline:
            points[name] = points[name][::-1]
    return points


def _marking(row: pd.Series) -> Marking:
    def point(name: str) -> list[float]:
        return [float(row[f"{name}_x"]), float(row[f"{name}_y"])]

    marking: dict[str, Any] = {name: point(name) for name in POINTS}
    for name in CONTOURS:
        marking[name] = [point(f"{name}_{n + 1}") for n in range(PORTO_CONTOUR_POINTS)]
    return marking | {"scale_cm": float(row["scale_cm"])}
