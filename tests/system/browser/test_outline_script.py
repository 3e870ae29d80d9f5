from urllib.parse import quote

import numpy as np
import pytest

from bcct_app.clinical import asymmetry, plausibility
from tests.clinical.markings import SIDES, porto
from tests.fixtures.processes import ROOT


def test_outlines_from_four_clicks_fit_real_breasts_as_the_server_draws_them(page, reference_dir):
    """Each sketch takes four of a real outline's 17 points, out of order, and its lowest point."""
    real = [marking for marking, _ in porto(reference_dir)][::8]
    sketches = []
    for marking in real:
        for side, outwards in zip(SIDES, (-1, 1), strict=True):
            contour = marking[f"{side}_contour"]
            curve = asymmetry.curve(contour)
            lowest = curve[curve[:, 1].argmax()].tolist()
            sketches.append([[contour[n] for n in (12, 0, 16, 5)], lowest, outwards])
    drawn = page.evaluate(
        """async ([source, sketches]) => {
            const { finer, fromSketch } = await import(`data:text/javascript,${source}`);
            return sketches.map((each) => fromSketch(...each)).map((each) => [each, finer(each)]);
        }""",
        [quote((ROOT / "static/photographs/outline.js").read_text()), sketches],
    )
    for outline, finer in drawn:
        halves = asymmetry.curve(outline)[:: asymmetry.SAMPLES_PER_SPAN // 2]
        assert np.array(finer) == pytest.approx(halves)

    outlines, errors = (outline for outline, _ in drawn), []
    for marking in real:
        ours = marking | {f"{side}_contour": next(outlines) for side in SIDES}
        assert not [query for query in plausibility.queries(ours) if "outline" in query]
        theirs, sketched = asymmetry.measure(**marking), asymmetry.measure(**ours)
        errors.append([abs(sketched[name] - theirs[name]) for name in ("lbc", "bcd", "bad")])
    assert np.max(errors, axis=0)[0] < 0.02
    assert (np.median(errors, axis=0)[1:] < (0.3, 3)).all()
