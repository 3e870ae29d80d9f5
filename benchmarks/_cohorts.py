"""The two real cohorts, as training sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

import benchmarks._installation  # noqa: F401
from bcct_app.clinical.eligibility import Standing
from bcct_app.cohorts.cohort import Cohort
from bcct_app.cohorts.rows import Row
from benchmarks._data import GRADES, reference_table

PORTO, SECOND = "Porto", "Second cohort"
SOURCES = {
    PORTO: "Graded by an expert panel. From the group of Jaime S. Cardoso and Maria J. Cardoso, "
    "published with Sousa and Cardoso, AI Communications 26(3), 2013.",
    SECOND: "From github.com/mafits/opt-ordinal-scorecards, which documents nothing about it. We "
    "infer that each grade is one person's, and the treatments are unknown.",
}


@dataclass(frozen=True)
class Assessments:
    """Rows of either cohort. The arrays are in the order of a `Cohort`'s assessments."""

    table: pd.DataFrame

    @classmethod
    def of(cls, *cohorts: str) -> "Assessments":
        table = _both()
        return cls(table[table["cohort"].isin(cohorts)])

    def as_cohort(self, features: Sequence[str]) -> Cohort:
        rows = []
        for number, row in enumerate(self.table.to_dict("records")):
            keys = (number, row["visit_key"], row["patient_key"])
            rows.append(Row(*keys, row["grade"], "", None, None, Standing.STANDARD, row, False))
        return Cohort.of(rows, features)

    def are_of(self, cohort: str) -> np.ndarray:
        return (self.table["cohort"] == cohort).to_numpy()

    @property
    def bcct_core_ranks(self) -> np.ndarray:
        """Of the grades stored with the measures, which we take to be BCCT.core's."""
        return self.table["bcct_core_grade"].map(GRADES.index).to_numpy()


@cache
def _both() -> pd.DataFrame:
    porto = reference_table("porto/assessments.csv").merge(
        reference_table("porto/bcct_core_grades.csv"), how="left", on=["patient_id", "operator"]
    )
    second = reference_table("second-cohort/assessments.csv")
    parts = [porto.assign(cohort=PORTO, visit=""), second.assign(cohort=SECOND)]
    table = pd.concat(parts, ignore_index=True).rename(columns=str.lower)
    return table.assign(
        patient_key=table.groupby(["cohort", "patient_id"], sort=False).ngroup(),
        visit_key=table.groupby(["cohort", "patient_id", "visit"], sort=False).ngroup(),
    )
