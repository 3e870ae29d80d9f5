"""The pictures of two visits: each at the same scale, and their outlines one over the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from bcct_app.clinical import alignment, landmarks
from bcct_app.clinical.alignment import Window
from bcct_app.clinical.eligibility import Side
from bcct_app.clinical.landmarks import Marking
from bcct_app.pages.side_by_side.choosing import Candidate, Pair
from bcct_app.patients.models import Assessment
from bcct_app.photographs import consent, measured
from bcct_app.photographs.models import Purpose
from bcct_app.photographs.overlay import Layer, Scene, layer_in

EARLIER_PEN, LATER_PEN = 1, 0  # Dashed, and solid.
_SCALES = ("ruler", "scale_mark")  # They have done their work, and would clutter the outlines.
_UNTREATED = {Side.LEFT: "image_left", Side.RIGHT: "image_right"}  # By the treated side.


@dataclass(frozen=True)
class Pane:
    """What there is to see of one visit."""

    candidate: Candidate
    assessment: Assessment | None  # The one whose marking is drawn.
    scene: Scene | None

    @property
    def layer(self) -> Layer | None:
        return self.scene.layers[0] if self.scene and self.scene.layers else None

    @property
    def result(self) -> Assessment | None:
        """The assessment to lead to, for the reasons and the cautions."""
        return self.assessment or next(iter(self.candidate.assessments), None)

    @property
    def notes(self) -> list[str]:
        return [*self._about_the_picture(), *self._about_the_measures()]

    def _about_the_picture(self) -> Iterator[str]:
        visit = self.candidate.visit
        photograph = self.scene.photograph if self.scene else None
        if photograph and not self.assessment:
            yield "Not marked, so neither aligned nor to scale."
        elif photograph and photograph.visit_id != visit.pk:
            yield f"This photograph is filed under another visit: {photograph.visit.title}."
        elif photograph:
            return
        elif self.candidate.has_photograph and not consent.is_given(visit.patient, Purpose.CARE):
            yield "There is no consent to show her photograph."
        elif self.assessment:
            yield "The photograph that was marked is not stored here."
        else:
            yield "No photograph."

    def _about_the_measures(self) -> Iterator[str]:
        count = len(self.candidate.assessments)
        if count and not self.assessment:
            yield "The measures were typed or imported."
        if count > 1:
            yield f"The measures are the mean of {count} assessments."
            if self.assessment and self.assessment.operator:
                yield f"The outlines are by {self.assessment.operator}."
        if self.candidate.has_withdrawn:
            yield "What was withdrawn is left out."


@dataclass(frozen=True)
class Pictures:
    pair: Pair
    preferred: Assessment | None = None

    @cached_property
    def panes(self) -> list[Pane]:
        scenes = self._aligned_scenes()
        panes = []
        for candidate, assessment in zip(self.pair, self._drawn, strict=True):
            scene = None
            if assessment:
                scene = scenes[assessment]
            elif photograph := measured.latest_frontal(candidate.visit):
                scene = Scene.unmarked(photograph)
            panes.append(Pane(candidate, assessment, scene))
        return panes

    @property
    def overlaid(self) -> Scene | None:
        earlier, later = self.panes
        if not (earlier.scene and earlier.layer and later.layer):
            return None
        # The dashes go on top, so that both show where the two coincide.
        return Scene(earlier.scene.window, [later.layer, earlier.layer])

    @property
    def photograph_count(self) -> int:
        return sum(bool(each.scene and each.scene.photograph) for each in self.panes)

    @property
    def is_to_scale(self) -> bool:
        return all(landmarks.cm_per_pixel(each) for each in self._markings)

    @property
    def how_aligned(self) -> str:
        if self.is_to_scale:
            return "At one scale, levelled, and aligned on the notch."
        return "Levelled, and aligned on the notch."

    @property
    def scale_warning(self) -> str:
        if not self.overlaid or self.is_to_scale:
            return ""
        if len(self._steady_sides) == 1:
            return (
                "A marking has no centimetre scale, so sizes are matched on the distance from the "
                "notch to her untreated nipple. Compare shapes and ratios, not sizes."
            )
        return (
            "A marking has no centimetre scale, so sizes are matched on the mean distance from the "
            "notch to her nipples, which treatment can change. Compare shapes and ratios, not "
            "sizes."
        )

    @cached_property
    def _drawn(self) -> list[Assessment | None]:
        """One person's markings of both visits differ least for reasons other than hers."""
        earlier, later = ({each.operator for each in one.marked} for one in self.pair)
        preferred = self.preferred

        def merit(assessment: Assessment) -> tuple[bool | int | str, ...]:
            marked_both = assessment.operator in earlier & later
            return (
                assessment == preferred,
                preferred is not None and assessment.operator == preferred.operator,
                bool(landmarks.cm_per_pixel(assessment.landmarks or {})),
                marked_both,
                assessment.operator if marked_both else "",  # So that both choose the same one.
                assessment.pk,
            )

        return [max(each.marked, key=merit, default=None) for each in self.pair]

    @property
    def _markings(self) -> list[Marking]:
        return [each.landmarks for each in self._drawn if each and each.landmarks]

    @property
    def _steady_sides(self) -> Sequence[str]:
        """Her untreated side, if it is known and nobody has operated on it."""
        later = self.pair[1].visit
        treated = later.patient.treated_side
        if treated in _UNTREATED and later.patient.standing_on(later.date or date.max).is_graded:
            return [_UNTREATED[Side(treated)]]
        return list(landmarks.SIDES)

    def _aligned_scenes(self) -> dict[Assessment, Scene]:
        pens = (EARLIER_PEN, LATER_PEN)
        drawn = [(pen, each) for pen, each in zip(pens, self._drawn, strict=True) if each]
        if not drawn:
            return {}
        placements = alignment.placements(self._markings, self._steady_sides)
        moved = []
        for placement, marking in zip(placements, self._markings, strict=True):
            moved.append(placement.moved({n: p for n, p in marking.items() if n not in _SCALES}))
        window = Window.around(moved)
        scenes = {}
        for (pen, assessment), placement, marking in zip(drawn, placements, moved, strict=True):
            layers = [layer_in(window, pen, marking)]
            photograph = measured.photograph_under(assessment)
            scenes[assessment] = Scene(window, layers, photograph, placement)
        return scenes
