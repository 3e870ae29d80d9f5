"""Release 1.0.0 kept a grade that a panel had overruled on the case. It goes to the assessments."""

from collections import defaultdict
from importlib import import_module
from typing import Any

from django.db import migrations

givers = import_module("bcct_app.patients.migrations.0004_fill_identifiers_and_judgements").givers


def fill_overruled_grades(apps: Any, editor: Any) -> None:
    verdicts = defaultdict(list)
    cases = apps.get_model("panels", "Case").objects.filter(written__has_key="grade")
    for case in cases.select_related("panel", "visit").order_by("panel__ended_at", "pk"):
        verdicts[case.visit].append(case)

    for visit, cases in verdicts.items():
        is_standing = any(not case.withdrawn_at for case in cases)
        if not is_standing or visit.grade_source in ("import", "clinician"):
            continue  # The visit holds a grade that came with an assessment, or none.
        visit.assessments.update(given_grade="", given_grade_source="")
        if overruling := [case for case in cases if _replaced_a_given_grade(case, cases[0])]:
            case = overruling[-1]
            givers(apps, visit, "grade", case.replaced["grade"]).update(
                given_grade=case.replaced["grade"],
                given_grade_source=case.replaced["grade_source"],
                grade_overruled_at=case.panel.ended_at,
            )
    editor.connection.check_constraints()


def _replaced_a_given_grade(case: Any, first: Any) -> bool:
    """A file can give a panel's grade, but only the first case can tell that from a verdict."""
    source = case.replaced["grade_source"]
    return source in ("import", "clinician") or (source == "panel" and case is first)


class Migration(migrations.Migration):
    dependencies = [
        ("panels", "0001_initial"),
        ("patients", "0004_fill_identifiers_and_judgements"),
    ]

    operations = [migrations.RunPython(fill_overruled_grades, migrations.RunPython.noop)]
