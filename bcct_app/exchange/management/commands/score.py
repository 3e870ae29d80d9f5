from typing import Any

from bcct_app.exchange.commands import ReadingCommand
from bcct_app.exchange.scoring import score
from bcct_app.grading.rule import rounded_score


class Command(ReadingCommand):
    help = "Grade each row of a file and print the grades as CSV. Nothing is stored."

    def handle(self, **options: Any) -> None:
        scores = score(self, self.survey(**options))
        self.warn(scores.remarks.warnings)
        self.print_table([("patient_id", "score", "predicted_grade", "model")])
        self.print_table(
            (patient_id, rounded_score(result.score), result.grade, result.model.name)
            if result
            else (patient_id, None, None, None)
            for _, patient_id, result in scores.rows
        )
        for model in dict.fromkeys(each.result.model for each in scores.rows if each.result):
            if model.caveat:
                self.note(f"{model.name}: {model.caveat}.")
