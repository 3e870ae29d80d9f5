"""Models as files. A file is checked against a closed schema, so it can carry nothing else."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise
from typing import Any, NoReturn

from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.audit import trail
from bcct_app.clinical.harris import Grade
from bcct_app.clinical.measures import MEASURES
from bcct_app.core.models import Conflict
from bcct_app.grading import versions
from bcct_app.grading.chances import FEWEST_PATIENTS
from bcct_app.grading.models import FORMAT, KINDS_WITH_A_RULE, ModelVersion, Origin
from bcct_app.grading.rule import Rule
from bcct_app.grading.schema import COHORT_GRADERS, MODEL_FILE

MOST_BYTES = 200_000


def as_file(model: ModelVersion) -> dict[str, Any]:
    return {"title": model.title, **model.definition}


def export_model(*, actor: trail.Actor, model: ModelVersion) -> str:
    trail.record_read(actor=actor, action="model.exported", subject=model)
    return json.dumps(as_file(model), indent=2, ensure_ascii=False) + "\n"


@transaction.atomic
def import_model(*, actor: trail.Actor, content: bytes, name: str = "") -> ModelVersion:
    """Store the model in this file, under this name if it can be. It is not activated."""
    definition = parse_model(content)
    title = definition.pop("title")
    for model in ModelVersion.objects.all():
        if model.definition == definition:
            raise Conflict(f"This model is already here, as {model.name}.")
    if definition["summary"].get("synthetic") and "synthetic" not in title:
        title += " (synthetic data)"
    return versions.create_version(
        actor=actor, title=title, origin=Origin.IMPORTED, definition=definition, wanted_name=name
    )


def parse_model(content: bytes) -> dict[str, Any]:
    """The file's title and definition, or a ValidationError that says what is wrong."""
    import jsonschema

    if len(content) > MOST_BYTES:
        _refuse(f"It is larger than {MOST_BYTES // 1000} kB.")
    try:
        document = json.loads(content, parse_constant=lambda name: _refuse(f"It holds {name}."))
    except (ValueError, RecursionError):
        _refuse("It is not JSON.")
    version = document.get("format") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise ValidationError("This model is from a newer release of BCCT. Upgrade to import it.")
    faults = jsonschema.Draft202012Validator(MODEL_FILE).iter_errors(document)
    if fault := jsonschema.exceptions.best_match(faults):
        place = ".".join(map(str, fault.absolute_path)) or "the top level"
        _refuse(f"At {place}: {fault.message[:200]}.")
    for inconsistency in chain(_inconsistencies(document), _false_figures(document["summary"])):
        _refuse(inconsistency)
    return document


def _refuse(reason: str) -> NoReturn:
    raise ValidationError(
        f"This file is not a valid model. {reason} Export the model again from its page."
    )


def _inconsistencies(document: Mapping[str, Any]) -> Iterator[str]:
    """What a schema cannot say: how the parts must fit together."""
    features, rule, summary = document["features"], document["rule"], document["summary"]
    for feature in features:
        if feature["unit"] != (unit := MEASURES[feature["name"]].unit):
            yield f"The unit of {feature['name']} must be {unit or 'empty'}."
    if (rule is None) != ("functions" in document):
        yield "It must have either a rule or functions."
    fitted = rule or document["functions"]
    if any(Grade(one).rank >= Grade(other).rank for one, other in pairwise(fitted["grades"])):
        yield "Its grades must run from best to worst."

    is_multiclass = document["kind"] == "multiclass"
    rows = [rule["weights"]] if rule else fitted["weights"]
    cuts = rule["thresholds"] if rule else fitted["cuts"]
    if rule and document["kind"] not in KINDS_WITH_A_RULE:
        yield f"A {document['kind']} model has no single rule."
    if any(len(row) != len(features) for row in rows):
        yield "It must have one weight for each feature."
    if len(cuts) != len(fitted["grades"]) - (not is_multiclass):
        yield "Its thresholds do not match its grades in number."
    if len(rows) != (1 if document["kind"] in KINDS_WITH_A_RULE else len(cuts)):
        yield "Its functions do not match its grades in number."
    if rule and abs(max(map(abs, rule["weights"])) - 1) > 1e-9:
        yield "Its rule must be scaled so that the largest weight is 1."
    if rule:
        low, high = Rule.from_definition(document).score_range
        # Ties are decided in units of the margin, so a vast one would move every threshold.
        if rule["margin"] > 100 * (high - low):
            yield "Its margin is out of all proportion to its scores."

    if "ranges" in summary and len(summary["ranges"]) != len(features):
        yield "It must have one range for each feature."
    if calibration := summary.get("calibration"):
        cutpoints = calibration["cutpoints"]
        if not rule or len(cutpoints) != len(cuts) or cutpoints != sorted(cutpoints):
            yield "Its calibration needs a rule, and one rising cutpoint for each threshold."


def _false_figures(summary: Mapping[str, Any]) -> Iterator[str]:
    """Clinicians are shown these, so they must at least be possible."""
    if any(low > high for low, high in summary.get("ranges", ())):
        yield "Each of its ranges must run from low to high."
    if "patients" not in summary:
        return
    if "calibration" in summary and summary["patients"] < FEWEST_PATIENTS:
        yield f"A calibration needs {FEWEST_PATIENTS} patients."
    cohorts = summary.get("cohorts", ())
    for cohort in (summary, *cohorts):
        counts = cohort["patients_by_grade"].values()
        # A patient whose visits differ in grade counts under each.
        if not max(counts) <= cohort["patients"] <= sum(counts):
            yield "Its patients in each grade do not add up to its patients."
    for figures in (summary, *(cohort[key] for cohort in cohorts for key in COHORT_GRADERS)):
        for share in (figures["accuracy"], figures["two_way_accuracy"]):
            if not share["low"] - 1e-9 <= share["value"] <= share["high"] + 1e-9:
                yield "Its accuracy lies outside its own interval."
