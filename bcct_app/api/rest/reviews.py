"""The public part of what `exchange.reviews` finds in a file."""

from typing import Any

from rest_framework import serializers

from bcct_app.exchange.shapes import ReviewedQuestion, ReviewSummary
from bcct_app.spreadsheets import QUESTIONS


def _sentences(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help_text)


class Column(serializers.Serializer):
    header = serializers.CharField(source="title")
    field = serializers.CharField(source="name", allow_null=True, help_text="Null if ignored.")
    visit = serializers.CharField(allow_null=True, help_text="If each has columns of its own.")


class QuestionSerializer(serializers.Serializer):
    name = serializers.ChoiceField([*QUESTIONS], help_text="The option that answers it.")
    text = serializers.CharField()
    why = serializers.CharField(help_text="What the file shows.")
    choices = serializers.ListField(child=serializers.CharField())
    answer = serializers.CharField(allow_null=True, help_text="Null while it is open.")
    basis = serializers.ChoiceField(["given", "file", "remembered", "assumed"], allow_null=True)


class RowFault(serializers.Serializer):
    row = serializers.IntegerField()
    column = serializers.CharField(allow_blank=True)
    value = serializers.CharField(allow_blank=True)
    message = serializers.CharField()


class Change(serializers.Serializer):
    row = serializers.IntegerField()
    patient_id = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    before = serializers.CharField(allow_blank=True)
    after = serializers.CharField(allow_blank=True)


class Twin(serializers.Serializer):
    row = serializers.IntegerField()
    patient_id = serializers.CharField()
    stored = serializers.CharField()
    in_file = serializers.CharField()


class Kept(serializers.Serializer):
    row = serializers.IntegerField()
    patient_id = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    value = serializers.CharField()


class UnknownValue(serializers.Serializer):
    value = serializers.CharField(source="theirs")
    meanings = _sentences("What the option `value` can say that it means.")


class Review(serializers.Serializer):
    digest = serializers.CharField(
        allow_null=True, help_text="Confirms it. Null while a problem or a question is open."
    )
    problems = _sentences("Why its rows cannot be read.")
    sheets = _sentences("Of a workbook.")
    columns = Column(many=True)
    questions = QuestionSerializer(many=True)
    new = serializers.IntegerField(allow_null=True, help_text="These four count rows.")
    unchanged = serializers.IntegerField(allow_null=True)
    changed = serializers.IntegerField(allow_null=True)
    left_out = serializers.IntegerField(allow_null=True)
    faults = RowFault(many=True, help_text="The first 500.")
    changes = Change(many=True, help_text="Stored values that it would replace: the first 500.")
    twins = Twin(many=True, help_text="Rows that may correct a stored date, label or operator.")
    kept = Kept(many=True, help_text="What the records hold and the file does not. It stays.")
    unknown_values = UnknownValue(many=True, help_text="Words, codes and near spellings.")
    warnings = _sentences("They keep no row out.")

    def to_representation(self, summary: ReviewSummary) -> dict[str, Any]:
        """A summary goes only as far as the reading got."""
        problems = summary.get("refusal") or summary.get("problems", [])
        if summary.keys() == {"sheets"}:
            problems = ["The workbook has several sheets. Name one as `sheet`."]
        columns = []
        for column in summary.get("columns", []):
            name, visit = column["name"] or None, column.get("visit") or None
            columns.append({"title": column["title"], "name": name, "visit": visit})
        public = {
            **summary,
            "problems": problems,
            "sheets": summary.get("sheets", []),
            "columns": columns,
            "questions": [_question(each) for each in summary.get("questions", [])],
            "faults": summary.get("faults", []),
            "changes": summary.get("changes", []),
            "twins": summary.get("twins", []),
            "kept": summary.get("kept", []),
            "unknown_values": [each for each in summary.get("own_values", []) if not each["ours"]],
            "warnings": summary.get("warnings", []),
        }
        return super().to_representation(public)


def _question(question: ReviewedQuestion) -> dict[str, object]:
    """The input of `QuestionSerializer`."""
    wording = QUESTIONS[question["name"]]
    return {
        "name": question["name"],
        "text": wording.text,
        "why": question["why"],
        "choices": list(wording.choices),
        "answer": question["answer"] or None,
        "basis": question["basis"] or None,
    }
