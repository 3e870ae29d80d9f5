"""Each table and field that her copy holds, and why any other is left out.

`tests/rights/test_contents.py` fails when a table or a field about her is in neither.
"""

from collections.abc import Callable, Iterable
from typing import Any

from django.db.models import QuerySet

from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.exchange.models import ImportedPatient, ImportedRow, Made
from bcct_app.follow_up import presenters
from bcct_app.follow_up.models import Ending
from bcct_app.imaging.doubts import Cause, Doubt
from bcct_app.panels import models as panels
from bcct_app.patients.models import (
    Assessment,
    FormerIdentifier,
    Operation,
    Patient,
    Prediction,
    Visit,
)
from bcct_app.photographs.models import Consent, MarkedPhotograph, Photograph, Proposal
from bcct_app.rights.copy.columns import (
    ENTERED,
    ID,
    LANDMARKS,
    OWN_VARIABLES,
    Cell,
    Column,
    Part,
    cell,
    link,
    measure,
    named_values,
    plain,
    values,
)
from bcct_app.rights.copy.holdings import Holdings
from bcct_app.rights.models import Extension
from bcct_app.studies import models as studies
from bcct_app.training import models as training

TABLES_LEFT_OUT = {
    "api.Reply": "A copy of her record as a call was told it, kept for a day. The call is listed.",
    "audit.Inclusion": "That a list or a file held her. Each is given under who has looked.",
    "folders.StoredFile": "A note, kept for a day, that a photograph need not be sent again.",
    "patients.Removal": "It tells other systems that an id is gone. Her changes say why.",
    "photographs.ProposalRequest": "A place in a queue of work, which holds nothing else.",
}
# In whichever table they occur.
FIELDS_LEFT_OUT = {
    "id": "The database's own number for a row.",
    "patient": "It is she.",
    "revision": "A count of the changes, which are listed.",
    "folded_identifier": "Her identifier again, as it is searched for.",
    "lookalike_key": "Her identifier again, as it is searched for.",
}
_FOR_UNDOING = {
    "before": "Her changes have the same old values, less any that were another patient's.",
    **dict.fromkeys(("fingerprint", "uses", "her_visits"), "It only notices a later change."),
}
_UNUSED_ID = {"public_id": "A random id, to which nothing in the copy refers."}


def _rows(model: Any, *related: str) -> Callable[[Holdings], QuerySet[Any]]:
    def hers_only(hers: Holdings) -> QuerySet[Any]:
        rows = model.objects.visible_to(hers.user)
        rows = rows.filter(**{f"{rows.to_patient}pk": hers.patient.pk})
        return rows.prefetch_related(*related).order_by("pk")

    return hers_only


def _follow_up(patient: Patient, hers: Holdings) -> Cell:
    line = presenters.line_of(hers.user, patient)
    if line is None:
        return Cell(None)
    return Cell(line.entry.state.value, ". ".join(filter(None, (line.name, line.detail))))


def _merged(patient: Patient, hers: Holdings) -> Cell:
    return Cell(patient.merged_ids, str(len(patient.merged_ids) or ""))


def _predictions(hers: Holdings) -> Iterable[Prediction]:
    return _rows(Prediction, "assessment", "model")(hers).order_by("created_at")


def _inputs(prediction: Prediction, hers: Holdings) -> Cell:
    inputs = prediction.inputs
    if hers.was_elsewhere(prediction.assessment, prediction.created_at):
        # These may be a panel's scores of the other woman.
        inputs = {name: value for name, value in inputs.items() if name not in SCORES}
    return named_values(inputs)


def _is_current(prediction: Prediction, hers: Holdings) -> Cell:
    assessment = prediction.assessment
    return cell(assessment.prediction_id == prediction.pk and not assessment.withdrawn_at)


def _doubts(proposal: Proposal, hers: Holdings) -> Cell:
    sentences = [Doubt(part, Cause(cause)).sentence for part, cause in proposal.doubts]
    return Cell(proposal.doubts, "\n".join(sentences))


def _ratings(hers: Holdings) -> Iterable[panels.Rating]:
    ratings = panels.Rating.objects.revealed().filter(case__in=_rows(panels.Case)(hers))
    return ratings.select_related("case__panel", "case__visit", "round").order_by(
        "case_id", "round_id", "rater_id"
    )


def _rater(rating: panels.Rating, hers: Holdings) -> Cell:
    return cell(hers.rater_numbers[rating.rater_id])


def _trainings(hers: Holdings) -> Iterable[training.Case]:
    """One from before a move has the other woman's reference grade."""
    cases = _rows(training.Case, "assessment", "run")(hers)
    return [each for each in cases if not hers.was_elsewhere(each.assessment, each.run.created_at)]


def _made(row: ImportedRow, hers: Holdings) -> Cell:
    made = Made(row.made)
    return Cell(made.name.lower(), made.label)


_IMPORTED = plain("run.created_at", "Imported", name="imported_at")
_RUN = (
    plain("run.created_at", "When", name="run_at"),
    plain("run.kind", "Used for", name="used_for"),
)
_CHANGED = plain("updated_at", "Last changed")

PHOTOGRAPHS = Part(
    "photographs",
    "Photographs",
    "They are in the folder called photographs. If they do not show here, unpack the zip file.",
    Photograph,
    lambda hers: hers.photographs,
    (
        ID,
        link("visit", "Visit"),
        plain("view", "View"),
        plain("width", "Width in pixels"),
        plain("height", "Height in pixels"),
        Column("sha256", "", lambda row, hers: Cell(row.sha256), ("sha256",)),
        ENTERED,
    ),
    {
        "file": "The server's own name for it. The copy names it afresh.",
        "original_sha256": "A digest of the file as it was sent, which is not kept.",
    },
    is_table=False,
)
PARTS = (
    Part(
        "patient",
        "You and your treatment",
        "This system knows you by an identifier. It has no place for a name or an address.",
        Patient,
        lambda hers: [hers.patient],
        (
            ID,
            plain("identifier", "Identifier"),
            plain("treated_side", "Treated side"),
            plain("surgery_date", "Date of surgery"),
            plain("radiotherapy_end", "End of radiotherapy"),
            plain("surgeon.name", "Surgeon"),
            plain("technique.name", "Surgical technique"),
            plain("centre.name", "Centre"),
            plain("study.name", "Study"),
            plain("arm.name", "Your group in the study"),
            OWN_VARIABLES,
            Column("follow_up", "Follow-up", _follow_up),
            Column("merged_ids", "Duplicate records joined to this one", _merged, ("merged_ids",)),
            ENTERED,
            _CHANGED,
        ),
        is_table=False,
    ),
    Part(
        "former_identifiers",
        "Former identifiers",
        "These were corrected, or belonged to a duplicate record of yours.",
        FormerIdentifier,
        _rows(FormerIdentifier),
        (plain("identifier", "Identifier"),),
    ),
    Part(
        "operations",
        "Later operations",
        "",
        Operation,
        _rows(Operation),
        (plain("procedure", "Operation"), plain("date", "Date"), ENTERED),
        _UNUSED_ID,
    ),
    Part(
        "visits",
        "Visits",
        "A reference grade is one that people gave, and not the computer. "
        "A panel's scores run from 0 (Excellent) to 3 (Poor).",
        Visit,
        lambda hers: hers.visits,
        (
            ID,
            plain("date", "Date"),
            plain("label", "Name of the visit"),
            plain("patient_opinion", "Your own opinion"),
            plain("grade", "Reference grade"),
            plain("grade_source", "Source of the reference grade"),
            measure("panel_scar", "Panel's score for the scar"),
            measure("panel_colour", "Panel's score for the colour"),
            OWN_VARIABLES,
            ENTERED,
            _CHANGED,
        ),
        is_table=False,
    ),
    Part(
        "assessments",
        "Measurements",
        "Most numbers are a difference between your two breasts, so 0 means no difference. "
        "Scar and colour are scored from 0 (Excellent) to 3 (Poor). "
        "Measurements that were withdrawn no longer count.",
        Assessment,
        lambda hers: hers.assessments,
        (
            ID,
            link("visit", "Visit"),
            plain("withdrawn_at", "Withdrawn"),
            plain("operator", "Measured by"),
            *map(measure, MEASURES),
            LANDMARKS,
            plain("notes", "Notes"),
            plain("bcct_core_grade", "Grade from another program, BCCT.core"),
            plain("given_opinion", "Your opinion, entered with these"),
            plain("given_grade", "Reference grade entered with these"),
            plain("given_grade_source", "Source of that grade"),
            plain("grade_overruled_at", "A panel overruled that grade"),
            ENTERED,
            _CHANGED,
        ),
        {"prediction": "Each prediction says whether it is the current one."},
        is_table=False,
    ),
    Part(
        "predictions",
        "Every grade that the computer gave",
        "A model is a formula that turns measurements into a score, and the score into a grade. "
        "A correction or a new model adds a grade, and the earlier ones are kept.",
        Prediction,
        _predictions,
        (
            link("assessment", "Measurements"),
            plain("grade", "Grade"),
            Column("is_current", "Still stands", _is_current),
            plain("score", "Score"),
            plain("model.title", "Model", name="model_title"),
            plain("model.name", "Model's short name"),
            plain("model.caveat", "Caution about the model", name="model_caveat"),
            Column("inputs", "Worked out from", _inputs, ("inputs",)),
            plain("created_at", "Given"),
        ),
        is_table=False,
    ),
    Part(
        "follow_up_endings",
        "End of follow-up",
        "",
        Ending,
        _rows(Ending),
        (plain("reason", "Reason"), plain("date", "Date"), ENTERED),
        _UNUSED_ID,
    ),
    Part(
        "consents",
        "Your consent to photographs",
        "Your latest decision for each purpose stands.",
        Consent,
        _rows(Consent),
        (plain("purpose", "Purpose"), plain("given", "Consent given"), ENTERED),
        _UNUSED_ID,
    ),
    PHOTOGRAPHS,
    Part(
        "marked_photographs",
        "Which photographs were measured",
        "",
        MarkedPhotograph,
        _rows(MarkedPhotograph, "assessment", "photograph"),
        (link("assessment", "Measurements"), link("photograph", "Photograph")),
    ),
    Part(
        "proposals",
        "Points that the computer proposed",
        "Nothing is measured from these until a person has checked them.",
        Proposal,
        _rows(Proposal, "photograph"),
        (
            link("photograph", "Photograph"),
            LANDMARKS,
            Column("doubts", "What it asked staff to check", _doubts, ("doubts",)),
        ),
    ),
    Part(
        "panel_cases",
        "Panels that were given your photographs",
        "A panel is a group of raters who grade photographs without being told whose they are.",
        panels.Case,
        _rows(panels.Case, "panel", "visit", "baseline"),
        (
            ID,
            plain("panel.name", "Panel"),
            plain("panel.state", "State", name="panel_state"),
            link("visit", "Visit"),
            link("baseline", "Compared with"),
            plain("agreed_in", "Round in which it agreed"),
            values("written", "It put in your record"),
            values("replaced", "In place of"),
            plain("created_at", "Added"),
            plain("withdrawn_at", "Withdrawn"),
        ),
        {"number": "It would tell a rater who saw the copy which case she is."},
        is_table=False,
    ),
    Part(
        "ratings",
        "Each rater's answers",
        "Raters answer in confidence, so each has a number here.",
        panels.Rating,
        _ratings,
        (
            Column("case", "", lambda row, hers: Cell(row.case.public_id), ("case",)),
            plain("case.panel.name", "Panel", name="panel"),
            link("case.visit", "Visit"),
            plain("round.number", "Round"),
            Column("rater", "Rater", _rater, ("rater",)),
            plain("grade", "Overall"),
            plain("scar", "Scar"),
            plain("colour", "Colour"),
            plain("change", "Change"),
            plain("is_imported", "From a file"),
        ),
    ),
    Part(
        "queue_cases",
        "Photographs given to observers",
        "In a study, observers measure photographs without being told whose they are.",
        studies.Case,
        _rows(studies.Case, "queue", "photograph"),
        (
            plain("queue.name", "Reading queue"),
            link("photograph", "Photograph"),
            plain("is_repeated", "Shown twice"),
            plain("created_at", "Added"),
            plain("adjudicated_at", "Differences settled"),
        ),
        _UNUSED_ID,
    ),
    Part(
        "readings",
        "What each observer measured",
        "",
        studies.Reading,
        _rows(studies.Reading, "observer", "case__queue", "case__photograph", "assessment"),
        (
            link("case.photograph", "Photograph"),
            plain("case.queue.name", "Reading queue", name="queue"),
            plain("observer.name", "Observer"),
            plain("is_repeat", "Second showing"),
            plain("created_at", "Assigned"),
            plain("opened_at", "Opened"),
            plain("read_at", "Finished"),
            values("measures", "Measured"),
            LANDMARKS,
            link("assessment", "In your record as"),
        ),
        _UNUSED_ID | {"place": "Its turn among other patients' photographs."},
        is_table=False,
    ),
    # An import's file name is never given, since it may hold another patient's identifier.
    Part(
        "imported_assessments",
        "Measurements that came from a file",
        "",
        ImportedRow,
        _rows(ImportedRow, "assessment", "run"),
        (
            _IMPORTED,
            link("assessment", "Measurements"),
            Column("made", "New record that it made", _made, ("made",)),
        ),
        _FOR_UNDOING,
    ),
    Part(
        "imported_details",
        "Details that came from a list of patients",
        "",
        ImportedPatient,
        _rows(ImportedPatient, "run"),
        (_IMPORTED, plain("is_new", "It started your record")),
        _FOR_UNDOING,
    ),
    Part(
        "training_cases",
        "Use in making and testing models",
        "The unit can make a model from many patients' measurements, and test how often it "
        "agrees with the reference grades. The model itself holds no patient's record.",
        training.Case,
        _trainings,
        (
            link("assessment", "Measurements"),
            *_RUN,
            values("inputs", "Values used"),
            plain("trained_on", "The model learnt from them"),
            plain("reference", "Reference grade"),
            plain("predicted", "Grade in the test"),
            plain("grades_off", "Grades between the two"),
            plain("contradicts", "The two grades were far apart"),
        ),
        is_table=False,
    ),
    Part(
        "training_exclusions",
        "Models that were not to learn from your record",
        "",
        training.Exclusion,
        _rows(training.Exclusion, "run"),
        _RUN,
    ),
    Part(
        "retention_extensions",
        "Decisions to keep your record for longer",
        "The latest stands.",
        Extension,
        _rows(Extension),
        (plain("until", "Kept until"), plain("reason", "Reason"), ENTERED),
        _UNUSED_ID,
    ),
)
