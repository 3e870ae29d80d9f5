"""The form on an import's page: how to read the file, and whether to import it as it was read."""

from dataclasses import replace
from typing import Any

from django import forms
from django.forms.boundfield import BoundWidget

from bcct_app.core.forms import Form
from bcct_app.exchange import review_fields
from bcct_app.exchange.review_fields import column_field_names
from bcct_app.exchange.shapes import ReviewedColumn, ReviewedQuestion, ReviewedTwin, ReviewSummary
from bcct_app.spreadsheets import QUESTIONS, Options
from bcct_app.spreadsheets.columns import IGNORE, choice_of
from bcct_app.spreadsheets.options import TICKED
from bcct_app.spreadsheets.surveys import NEEDS_PART, NEEDS_PREFIX
from bcct_app.spreadsheets.vocabulary import MISSING
from bcct_app.tables import dates

# A change to one of these gives another table, of which nothing is known yet.
_OF_TABLE = ("sheet", "encoding", "header_row")


class ReviewForm(Form):
    update = forms.BooleanField(label="Change these stored values", required=False)
    skip_faults = forms.BooleanField(
        label="Leave out the rows with faults, and import the rest", required=False
    )
    digest = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any, *, summary: ReviewSummary, last: Options) -> None:
        """`last` holds the options with which the summary was made."""
        super().__init__(data, initial={"digest": summary.get("digest")})
        self.summary, self.last = summary, last
        # By the name of its field, each decision about units, scales and dates.
        self.decided: dict[str, ReviewedQuestion] = {
            **{each["name"]: each for each in summary.get("questions", ())},
            **{f"stated_{each['name']}": each for each in summary.get("statements", ())},
        }
        self.values = {f"value_{n}": each for n, each in enumerate(summary.get("own_values", ()))}
        self.fields |= review_fields.of_table(summary, last)
        self.fields |= review_fields.of_columns(summary.get("columns", []))
        self.fields |= review_fields.of_file_name(summary.get("columns", []))
        for name, question in self.decided.items():
            self.fields[name] = review_fields.of_question(question, is_stated=name not in QUESTIONS)
        for name, value in self.values.items():
            self.fields[name] = review_fields.of_value(value)
        if summary.get("twins"):
            self.fields |= review_fields.of_twins(summary["twins"], last)

    def clean(self) -> None:
        if not self.reads_differently:
            for field in self.unanswered:
                self.add_error(field.name, f"Choose an answer. {field.label}")

    @property
    def unanswered(self) -> list[forms.BoundField]:
        """The questions that have to be answered before anything is imported."""
        names = ["sheet", "id_prefix", "patient_part", *QUESTIONS, "twins"]
        names += [n for n, each in self.decided.items() if n not in names and each.get("is_unsure")]
        names += [name for name, value in self.values.items() if value["is_name"]]
        return [self[n] for n in names if n in self.fields and not self.fields[n].initial]

    @property
    def questions(self) -> list[forms.BoundField]:
        """Those that the user should look at: unanswered, or answered by a person."""
        names = [field.name for field in self.unanswered if field.name != "twins"]
        if "patient_part" in self.fields:
            names += ["patient_part", "visit_part"]
        names += [n for n, each in self.decided.items() if each["basis"] in ("given", "remembered")]
        return [self[name] for name in dict.fromkeys(names)]

    @property
    def decisions(self) -> list[forms.BoundField]:
        """The others, which are settled."""
        asked = {field.name for field in self.questions}
        names = [*_OF_TABLE, "id_prefix", *self.decided, "missing_codes"]
        names += [name for name, value in self.values.items() if value["is_name"]]
        return [self[name] for name in names if name in self.fields and name not in asked]

    @property
    def own_values(self) -> list[tuple[str, forms.BoundField]]:
        return [(each["where"], self[n]) for n, each in self.values.items() if not each["is_name"]]

    @property
    def twin_rows(self) -> list[tuple[ReviewedTwin, BoundWidget]]:
        return list(zip(self.summary["twins"], self["ticked_twins"], strict=True))

    @property
    def has_unknown_values(self) -> bool:
        return any(not field.initial for _, field in self.own_values)

    @property
    def problems(self) -> list[str]:
        """But for those that are put as questions."""
        found = self.summary.get("problems", ())
        return [problem for problem in found if problem not in (NEEDS_PART, NEEDS_PREFIX)]

    @property
    def columns(self) -> list[tuple[ReviewedColumn, forms.BoundField, forms.BoundField]]:
        rows = []
        for column in self.summary.get("columns", ()):
            holds, visit = column_field_names(column)
            rows.append((column, self[holds], self[visit]))
        return rows

    @property
    def reads_differently(self) -> bool:
        return not {*self.changed_data} <= {"update", "skip_faults", "digest"}

    @property
    def options(self) -> Options:
        data, changed = self.cleaned_data, self.changed_data
        if "sheet" in changed:
            return Options(sheet=data["sheet"])
        of_table = {name: getattr(self.last, name) for name in _OF_TABLE}
        of_table |= {name: data[name] for name in _OF_TABLE if name in changed}
        if "header_row" in changed or "refusal" in self.summary:
            return Options(**of_table)
        answers, overruled = self._answers()
        return replace(
            self.last,
            **of_table,
            answers=answers,
            overruled=overruled,
            columns=self._columns(),
            values=self._values(),
            id_prefix=data.get("id_prefix", ""),
            twins=data.get("twins") or (TICKED if data.get("ticked_twins") else ""),
            ticked_twins=data.get("ticked_twins", []),
        )

    def _answers(self) -> tuple[dict[str, str], dict[str, str]]:
        """One that only we supplied is worked out again, since the columns may have changed."""
        answers, overruled = {}, {}
        for name, question in self.decided.items():
            answer = self.cleaned_data.get(name)
            if not answer or (name not in self.changed_data and question["basis"] != "given"):
                continue
            if name not in QUESTIONS or question.get("is_declared"):
                overruled[question["name"]] = answer
            else:
                answers[name] = answer
        return answers, overruled

    def _columns(self) -> dict[str, str]:
        data, choices = self.cleaned_data, {}
        for column, holds, visit in self.columns:
            choice = choice_of(data[holds.name], data[visit.name])
            if column.get("is_file_name") and {"patient_part", "visit_part"} & {*self.changed_data}:
                choice = self._part_of_file_name(column)
            choices[column["position"]] = choice
        return choices

    def _part_of_file_name(self, column: ReviewedColumn) -> str:
        if column["position"] == self.cleaned_data["patient_part"]:
            return "patient_id"
        if column["position"] != self.cleaned_data["visit_part"]:
            return IGNORE
        return "assessed_on" if all(map(dates.readings, column["examples"])) else "visit"

    def _values(self) -> list[list[str]]:
        """A value that is on show replaces what was said of it. The others keep their meanings."""
        pairs = [[each["theirs"], self.cleaned_data[name]] for name, each in self.values.items()]
        for code in self.cleaned_data.get("missing_codes", "").split(";"):
            if code.strip():
                pairs.append([code.strip(), MISSING])
        on_show = {theirs for theirs, _ in pairs}
        return [
            *pairs,
            *([theirs, ours] for theirs, ours in self.last.values if theirs not in on_show),
        ]
