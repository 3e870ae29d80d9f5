"""JSON that can be read in only one way, and times that can be reckoned with."""

import json
import math
from datetime import MAXYEAR, MINYEAR, datetime
from typing import IO, Any

from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.parsers import BaseParser


class StrictJSONParser(BaseParser):
    """Takes one object in UTF-8, with finite numbers and no name given twice."""

    media_type = "application/json"

    def parse(self, stream: IO[bytes], media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            data = json.loads(stream.read().decode("utf-8-sig"), object_pairs_hook=_object)
            # This finds a NaN inside an array, and half of a surrogate pair anywhere.
            json.dumps(data, allow_nan=False, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            raise ParseError(f"The body is not JSON. {error}.") from None
        except UnicodeError:
            raise ParseError("The body must be text in UTF-8.") from None
        except ValueError:
            raise ParseError("Every number must be finite, and of a reasonable length.") from None
        except RecursionError:
            raise ParseError("The body is nested too deeply.") from None
        if not isinstance(data, dict):
            raise ParseError("The body must be a JSON object: {…}.")
        return data


def within_reach(moment: datetime) -> datetime:
    """Programs send the years 1 and 9999 for "no limit", where a change of zone can overflow.

    Nothing is stored near either, so the next year inwards finds the same.
    """
    return moment.replace(year=min(max(moment.year, MINYEAR + 1), MAXYEAR - 1))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = {}
    for name, value in pairs:
        name.encode()  # An error below has to be able to quote it.
        if name in members:
            raise ValidationError({name: "This field is given twice. Send it once."})
        if isinstance(value, float) and not math.isfinite(value):
            raise ValidationError({name: "Send a finite number, or null if there is none."})
        members[name] = value
    return members
