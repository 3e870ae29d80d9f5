"""The two-way analysis of variance behind the ICC: cases by raters, with gaps.

Cases are adjusted for raters and raters for cases (Henderson's method III), so a rater who read
only the hard cases is not taken to be biased. Without gaps it is the textbook analysis.
"""

import numpy as np

_ROUNDING = 1e-12  # As a share of the total sum of squares.


class Components:
    """Mean squares from sums over cases. A stack of sums gives a stack of results."""

    @staticmethod
    def sums_of_each_case(table: np.ndarray) -> np.ndarray:
        """(cases, 5 + raters, raters). They add up, so that leaving cases out is a subtraction.

        For each rater: the count, the sum, the sum of squares, the deviation from the case's mean
        and its square. Then the normal equations of the raters' effects, less the case's own.
        """
        given = ~np.isnan(table)
        values = np.where(given, table - np.nanmean(table), 0) / np.nanstd(table)
        shares = given / given.sum(axis=1, keepdims=True)
        deviations = given * (values - (shares * values).sum(axis=1, keepdims=True))
        equations = given[:, :, None] * (np.eye(table.shape[1]) - shares[:, None, :])
        by_rater = np.stack([given, values, values**2, deviations, deviations**2], axis=1)
        return np.concatenate([by_rater, equations], axis=1)

    def __init__(self, sums: np.ndarray) -> None:
        counts, totals, squares, deviations, within = np.moveaxis(sums[..., :5, :], -2, 0)
        equations = sums[..., 5:, :]
        readings, raters = counts.sum(axis=-1), (counts > 0).sum(axis=-1)
        cases = np.rint(readings - np.trace(equations, axis1=-2, axis2=-1))

        roots, directions = np.linalg.eigh(equations)
        is_fitted = roots > 1e-8
        projections = (deviations[..., None] * directions).sum(axis=-2)
        of_raters = (is_fitted * projections**2 / np.where(is_fitted, roots, 1)).sum(axis=-1)
        of_error = within.sum(axis=-1) - of_raters
        of_cases = (squares - totals**2 / np.maximum(counts, 1)).sum(axis=-1) - of_error

        self.rater_freedom = is_fitted.sum(axis=-1)
        self.error_freedom = readings - cases - self.rater_freedom
        self.case_freedom = readings - raters - self.error_freedom

        def mean_square(total: np.ndarray, freedom: np.ndarray) -> np.ndarray:
            return _over(total * (total > _ROUNDING * readings), freedom)

        self.cases = mean_square(of_cases, self.case_freedom)
        self.raters = mean_square(of_raters, self.rater_freedom)
        self.error = mean_square(of_error, self.error_freedom)
        # The textbook's k and n.
        self.raters_a_case = _over(readings - raters, self.case_freedom)
        self.cases_a_rater = _over(readings - cases, self.rater_freedom)

    def icc(self, scaled_by: float = 1) -> np.ndarray:
        """The cases' share of the variance. Scaling their mean square gives an interval's end."""
        of_cases = (scaled_by * self.cases - self.error) / self.raters_a_case
        of_raters = (self.raters - self.error) / self.cases_a_rater
        return _over(of_cases, of_cases + of_raters + self.error)

    def f_interval(self, confidence: float) -> tuple[float, float]:
        """McGraw and Wong (1996), ICC(A,1), with Satterthwaite's degrees of freedom."""
        from scipy.special import fdtri

        value = self.icc()
        weight = self.raters_a_case * value / (self.cases_a_rater * (1 - value))
        raters = weight * self.raters
        error = (1 + weight * (self.cases_a_rater - 1)) * self.error
        spread = raters**2 / self.rater_freedom + error**2 / self.error_freedom
        freedom = _over((raters + error) ** 2, spread)
        tails = [(1 + confidence) / 2, (1 - confidence) / 2]
        low, high = (self.icc(1 / ratio) for ratio in fdtri(self.case_freedom, freedom, tails))
        return float(low), float(high)


def _over(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return numerator / np.where(denominator > 0, denominator, np.nan)
