"""Storing models and choosing which of them grade patients."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection, transaction

from bcct_app.audit import trail
from bcct_app.clinical.measures import MEASURES
from bcct_app.core.models import Conflict
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import FORMAT, ActiveModel, ModelVersion, Origin
from bcct_app.grading.rule import Rule

LIST_CHANGED = "model.active_list_changed"


def definition(
    *,
    kind: str,
    features: Sequence[str],
    parameters: Mapping[str, Any],
    rule: Rule | None,
    summary: Mapping[str, Any],
) -> dict[str, Any]:
    """A model's JSON. `summary` holds figures about the whole cohort, never about one patient."""
    return {
        "format": FORMAT,
        "kind": kind,
        "features": [{"name": name, "unit": MEASURES[name].unit} for name in features],
        "parameters": dict(parameters),
        "rule": rule.as_json() if rule else None,
        "summary": dict(summary),
    }


def named(name: str) -> ModelVersion:
    known = ModelVersion.objects.order_by("pk").in_bulk(field_name="name")
    if name not in known:
        raise ValidationError(
            f"There is no model called {name!r}. Choose from: {', '.join(known)}."
        )
    return known[name]


@transaction.atomic
def create_version(
    *,
    actor: trail.Actor,
    title: str,
    origin: Origin,
    definition: dict[str, Any],
    wanted_name: str = "",
) -> ModelVersion:
    """Store a model under a name of its kind, such as "osvm-3": the one wanted, or the next."""
    _take_turn()
    version = ModelVersion.objects.create(
        name=_free_name(definition, wanted_name),
        title=_free_title(title) if origin == Origin.TRAINED else title,
        origin=origin,
        definition=definition,
        created_by=actor.actor_name,
    )
    trail.record(actor=actor, action="model.created", subject=version, after={"name": version.name})
    return version


@transaction.atomic
def activate(*, actor: trail.Actor, version: ModelVersion, position: int = 0) -> None:
    """Put a model in the active list, first unless told otherwise."""
    _take_turn()
    versions = [other for other in Grader.active().models if other != version]
    versions.insert(position, version)
    set_active(actor=actor, versions=versions)


@transaction.atomic
def set_active(
    *, actor: trail.Actor, versions: Sequence[ModelVersion], replacing: Sequence[str] | None = None
) -> None:
    """`replacing` names the list as the caller saw it."""
    if len({*versions}) < len(versions):
        raise ValidationError("A model can have only one place in the list.")
    for version in versions:
        if reason := version.cannot_grade_because:
            raise ValidationError(f"{version.name} cannot grade patients. {reason}")
    _take_turn()
    before = [version.name for version in Grader.active().models]
    if replacing is not None and list(replacing) != before:
        raise Conflict(
            "Someone else changed the active models after you opened this page, so nothing was "
            "changed. Check the list again."
        )
    if before == [version.name for version in versions]:
        return
    ActiveModel.objects.all().delete()
    ActiveModel.objects.bulk_create(
        ActiveModel(version=version, position=position)
        for position, version in enumerate(versions, start=1)
    )
    trail.record(
        actor=actor,
        action=LIST_CHANGED,
        before={"active": before},
        after={"active": [version.name for version in versions]},
    )


def transactions_using_the_list() -> set[str]:
    """Those of other connections that have read the active list and have not yet ended."""
    if connection.vendor == "sqlite":
        return set()  # It has one writer at a time, so no write spans a change to the list.
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT virtualtransaction FROM pg_locks JOIN pg_database ON oid = database "
            "WHERE datname = current_database() AND relation = %s::regclass "
            "AND pid <> pg_backend_pid()",
            [ActiveModel._meta.db_table],
        )
        return {name for (name,) in cursor.fetchall()}


def _free_name(definition: Mapping[str, Any], wanted: str) -> str:
    """In a file or the API, the name is all that says where a grade came from."""
    kind = "adapted" if "adapted_from" in definition["parameters"] else definition["kind"]
    if definition["summary"].get("synthetic"):
        kind = f"synthetic-{kind}"
    taken = set(ModelVersion.objects.values_list("name", flat=True))
    if re.fullmatch(rf"{kind}-[1-9][0-9]{{0,5}}", wanted) and wanted not in taken:
        return wanted
    return next(name for number in count(1) if (name := f"{kind}-{number}") not in taken)


def _free_title(title: str) -> str:
    taken = set(ModelVersion.objects.values_list("title", flat=True))
    titles = chain([title], (f"{title}, no. {number}" for number in count(2)))
    return next(each for each in titles if each not in taken)


def _take_turn() -> None:
    """Writers queue on the one row that always exists. Grading does not wait for this lock."""
    ModelVersion.objects.select_for_update(no_key=True).get(origin=Origin.PUBLISHED)
