from typing import Any

from bcct_app.exchange.commands import ReadingCommand
from bcct_app.exchange.scoring import Score, score
from bcct_app.grading.rule import rounded_score
from bcct_app.tables.writing import Row

COLUMNS = ("patient_id", "score", "predicted_grade", "model", "visit")


class Command(ReadingCommand):
    help = "Grade each row of a file and print the grades as CSV. Nothing is stored."

    def handle(self, **options: Any) -> None:
        survey = self.survey(**options)
        scores = score(self, survey)
        self.warn(scores.remarks.warnings)
        # Only a wide file has several lines for one row, which their visits tell apart.
        is_wide = any(column.visit for column in survey.columns)
        width = len(COLUMNS) if is_wide else len(COLUMNS) - 1
        self.print_table(line[:width] for line in (COLUMNS, *map(_line, scores.rows)))
        for model in dict.fromkeys(each.result.model for each in scores.rows if each.result):
            if model.caveat:
                self.note(f"{model.name}: {model.caveat}.")


def _line(each: Score) -> Row:
    result = each.result
    if result is None:
        return each.patient_id, None, None, None, each.visit
    return each.patient_id, rounded_score(result.score), result.grade, result.model.name, each.visit
