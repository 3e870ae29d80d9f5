"""The values of a variable of SPSS or Stata, as text."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from bcct_app.tables.number_formats import cell_text

_SPSS_EPOCH = datetime.fromisoformat("1582-10-14")
_STATA_EPOCH = datetime.fromisoformat("1960-01-01")
_SECOND = timedelta(seconds=1)
# Each family of formats for dates, with the moment that it counts from and what it counts.
_DATES = (
    (re.compile(r"[AEJS]?DATE|YMDHMS|MOYR|[QW]K?YR"), _SPSS_EPOCH, _SECOND),
    (re.compile(r"%-?t?d"), _STATA_EPOCH, timedelta(days=1)),
    (re.compile(r"%-?t[cC]"), _STATA_EPOCH, timedelta(milliseconds=1)),
)
_STATA_PERIOD = re.compile(r"%-?t([wmqh])")
_PERIODS_IN_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}
_SPSS_DURATION = re.compile(r"[DM]?TIME")
_ZERO_PADDED = re.compile(r"(?:N|%-?0)(\d\d?)(?:[.,]0[fg]?)?")


@dataclass
class Variable:
    display_format: str  # Such as F8.2 in SPSS, or %9.0g in Stata.
    labels: Mapping[Any, str]
    is_single_precision: bool

    def texts(self, values: Sequence[Any]) -> list[str]:
        distinct = {value: self._text(value).strip() for value in set(values)}
        return [distinct[value] for value in values]

    def _text(self, value: Any) -> str:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ""
        label = self.labels.get(value, "")
        if label.strip():
            return label
        if isinstance(value, str):
            return value
        try:
            return self._time(value) or self._number(value)
        except (OverflowError, ValueError):
            return "#VALUE!"

    def _time(self, value: float) -> str:
        for pattern, epoch, unit in _DATES:
            if pattern.match(self.display_format):
                return cell_text(epoch + value * unit)
        if _SPSS_DURATION.match(self.display_format):
            return cell_text(value * _SECOND)
        period = _STATA_PERIOD.match(self.display_format)
        if period:  # As Stata shows it, such as 2022m3: it has no day.
            years, rest = divmod(int(value), _PERIODS_IN_A_YEAR[period[1]])
            return f"{_STATA_EPOCH.year + years}{period[1]}{rest + 1}"
        return ""

    def _number(self, value: float) -> str:
        """Not padded with decimals: SPSS gives two to every number, even to an identifier."""
        if self.is_single_precision and value != int(value):
            import numpy

            # The shortest digits that stand for it, so 1.2 and not 1.2000000476837158.
            value = float(str(numpy.float32(value)))
        padded = _ZERO_PADDED.fullmatch(self.display_format)
        if padded and value == int(value):
            return cell_text(value, "0" * int(padded[1]))
        if self.display_format.startswith("PCT"):
            return f"{cell_text(value)}%"
        return cell_text(value)
