"""Finding each name's patient and visit among those stored, and those earlier in the folder."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from django.core.exceptions import ValidationError

from bcct_app.audit.trail import Actor
from bcct_app.folders.naming import Place
from bcct_app.folders.questions import SAME, SEPARATE, Kind, Question, Questions
from bcct_app.patients import centres, identifiers, lookalikes, terms
from bcct_app.patients.models import FormerIdentifier, Patient, Term, Visit
from bcct_app.spreadsheets.visit_names import plainly

_AT_ONCE = 500


class Matcher:
    """A look-alike is asked about, and never matched unasked."""

    def __init__(self, actor: Actor, places: Collection[Place], questions: Questions) -> None:
        self.patients: dict[str, Patient] = {}
        self.formers: Counter[str] = Counter()  # How many records have given up each identifier.
        self._questions = questions
        self._namesakes: dict[str, lookalikes.Namesake] = {}
        self._elsewhere: set[str] = set()
        self._first_spellings: dict[str, str] = {}
        self._visits: defaultdict[str, list[Visit]] = defaultdict(list)
        for some in _in_chunks({place.patient_id for place in places}):
            self._look_up(actor, some)
        self._lists = terms.Lists(adding=False)
        for place in places:
            self._lists.spell(Term.Kind.VISIT, place.label)
        new_labels = [term.name for term in self._lists.added]
        self._like_labels = terms.near_matches(actor, Term.Kind.VISIT, new_labels, plainly)

    def match(self, place: Place) -> Place:
        place = place._replace(patient_id=self._identifier(place.patient_id))
        return self._on_her_visit(place._replace(label=self._label(place.label)))

    def stored_visit(self, place: Place) -> Visit | None:
        hers = self._visits[place.patient_id]
        return next((each for each in hers if each.pk and _is_at(each, place)), None)

    def _look_up(self, actor: Actor, typed: list[str]) -> None:
        namesakes = lookalikes.namesakes(actor, typed)
        self._namesakes |= namesakes
        named = [*typed, *(each.patient.identifier for each in namesakes.values())]
        stored = Patient.objects.visible_to(actor).filter(identifier__in=named)
        for patient in stored.prefetch_related("visits"):
            self.patients[patient.identifier] = patient
            self._visits[patient.identifier] = list(patient.visits.all())
        formers = FormerIdentifier.objects.visible_to(actor).filter(identifier__in=typed)
        self.formers.update(formers.values_list("identifier", flat=True))
        self._elsewhere.update(centres.in_use_elsewhere(actor, typed))

    def _identifier(self, typed: str) -> str:
        if typed in self.patients:
            return typed
        if typed in self._elsewhere:
            raise ValidationError(centres.IN_USE_ELSEWHERE)
        if namesake := self._namesakes.get(typed):
            other, text = namesake.patient.identifier, namesake.query_of_new_patient
        else:
            other = self._first_spellings.setdefault(identifiers.lookalike_key(typed), typed)
            text = f"{typed} and {other} are both in the folder, and both would be new patients."
        if other == typed:
            return typed
        options = {SAME: f"She is {other}", SEPARATE: "She is another woman"}
        answer = self._questions.ask(Question(Kind.PATIENT, f"{typed}/{other}", text, options))
        return other if answer == SAME else typed

    def _label(self, typed: str) -> str:
        label = self._lists.spell(Term.Kind.VISIT, typed)
        like = self._like_labels.get(label)
        if like is None:
            return label
        text = f"“{label}” would be a new label for a visit, but it is like “{like}”."
        options = {SAME: f"It is “{like}”", SEPARATE: "It is another visit"}
        answer = self._questions.ask(Question(Kind.VISIT, f"{label}/{like}", text, options))
        return like if answer == SAME else label

    def _on_her_visit(self, place: Place) -> Place:
        hers = self._visits[place.patient_id]
        similar = lookalikes.similar_visits(hers, place.day, place.label)
        if not similar and place.day is None and not place.label:
            # A name that says nothing of the visit could mean any of hers.
            similar = [] if any(not (each.date or each.label) for each in hers) else hers
        if similar and self._questions.ask(_about_visits(place, similar)) == SAME:
            if len(similar) > 1:
                raise ValidationError("She has several visits like this one. Give date and label.")
            return place._replace(day=similar[0].date, label=similar[0].label)
        if not any(_is_at(each, place) for each in hers):
            hers.append(Visit(date=place.day, label=place.label))  # Never saved.
        return place


def _is_at(visit: Visit, place: Place) -> bool:
    return (visit.date, visit.label) == (place.day, place.label)


def _about_visits(place: Place, similar: list[Visit]) -> Question:
    """One question for all who differ in the same way, or a trial would have 1,800."""
    named, other = Visit(date=place.day, label=place.label), similar[0]
    subject = f"{place.label}/{other.label}/{place.day is None}/{other.date is None}"
    text = (
        f"A name gives {place.patient_id} the visit “{named.title}”, but she has “{other.title}”. "
        "Is that the same visit, for her and for each patient like her?"
    )
    options = {SAME: "Yes, add to that visit", SEPARATE: "No, make a separate visit"}
    return Question(Kind.VISIT, subject, text, options)


def _in_chunks(typed: set[str]) -> Iterator[list[str]]:
    ordered = sorted(typed)
    for start in range(0, len(ordered), _AT_ONCE):
        yield ordered[start : start + _AT_ONCE]
