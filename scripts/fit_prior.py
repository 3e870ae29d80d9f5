"""Fit the proposer's prior to the Porto landmarks.

    python -m scripts.fit_prior REFERENCE_DIR/data/porto/landmarks.csv

Only every other patient is used. The rest are held out, to draw test pictures over.
"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from bcct_app.clinical.landmarks import KNOTS, SIDES
from bcct_app.imaging import prior
from bcct_app.imaging.chest import Chest

# Porto's pictures were taken from a tripod. A hand-held camera leans more.
TILTS_DEGREES = (-3, 0, 3)
MODES = 20
RIDGE = 1000  # About a third of a square centimetre for each of the 2,700 outlines.
# One operator put a scale mark on a breast. Every other is within 3 cm of the midline.
MOST_MARK_ASIDE = 0.3
DECIMALS = 5

Points = dict[str, np.ndarray]


def fit(landmarks_csv: Path) -> dict[str, Any]:
    markings = []
    for marking in _even_patients(landmarks_csv):
        markings += [_turned(marking, degrees) for degrees in TILTS_DEGREES]
    fitted = _fit_layout(markings) | _fit_outline(markings)
    return {name: values.round(DECIMALS).tolist() for name, values in fitted.items()}


def _even_patients(landmarks_csv: Path) -> Iterator[Points]:
    rows = list(csv.DictReader(landmarks_csv.read_text().splitlines()))
    patients = sorted({row["patient_id"] for row in rows})[::2]
    for row in rows:
        if row["patient_id"] in patients:
            yield _marking(row)


def _marking(row: dict[str, str]) -> Points:
    def point(name: str) -> np.ndarray:
        return np.array([float(row[f"{name}_x"]), float(row[f"{name}_y"])])

    marking = {"notch": point("notch"), "scale_mark": point("scale_mark")}
    for side in SIDES:
        marking[f"{side}_nipple"] = point(f"{side}_nipple")
        contour = [point(f"{side}_contour_{n + 1}") for n in range(KNOTS)]
        marking[f"{side}_contour"] = np.array(contour)
    return marking


def _turned(marking: Points, degrees: float) -> Points:
    turn = Rotation.from_euler("z", degrees, degrees=True).as_matrix()[:2, :2]
    return {name: points @ turn for name, points in marking.items()}


def _fit_layout(markings: list[Points]) -> Points:
    """Each marking also counts in mirror image, so that neither side is favoured."""
    rows = []
    for marking in markings:
        left, right = (marking[f"{side}_nipple"] for side in SIDES)
        points = np.array([left, right, marking["notch"], marking["scale_mark"]])
        mirrored = points[[1, 0, 2, 3]] * (-1, 1)
        rows += [prior.proportions(*points), prior.proportions(*mirrored)]
    layouts = np.array(rows)
    layouts = layouts[np.abs(layouts[:, -1]) < MOST_MARK_ASIDE]
    return {"layout_mean": layouts.mean(axis=0), "layout_covariance": np.cov(layouts.T)}


def _fit_outline(markings: list[Points]) -> Points:
    nipples, outlines = [], []
    for marking in markings:
        chest = Chest(marking["notch"], *(marking[f"{side}_nipple"] for side in SIDES))
        for side in SIDES:
            nipples.append(chest.nipples_from(side).ravel())
            outlines.append(chest.to_cm(marking[f"{side}_contour"], side).ravel())
    regression = Ridge(RIDGE).fit(nipples, outlines)
    variation = PCA(MODES, svd_solver="full").fit(outlines - regression.predict(nipples))
    return {
        "outline_intercept": regression.intercept_,
        "outline_coefficients": regression.coef_,
        "outline_modes": variation.components_.T * np.sqrt(variation.explained_variance_),
    }


def _as_json(fitted: dict[str, Any]) -> str:
    """With a line for each row of a matrix."""
    return json.dumps(fitted).replace("], ", "],\n") + "\n"


if __name__ == "__main__":
    prior.FILE.write_text(_as_json(fit(Path(sys.argv[1]))))
