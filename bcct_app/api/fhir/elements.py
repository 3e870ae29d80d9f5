"""Walking a posted resource, so that a fault names its place and nothing is passed over."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NoReturn

from django.core.exceptions import ValidationError

# Any element may have these, and FHIR does not let them change its meaning.
_HARMLESS = ("id", "extension")
# Why each of these is refused, wherever it is.
_MODIFIERS = {
    "modifierExtension": "A modifier extension changes the meaning in a way unknown to BCCT.",
    "implicitRules": "BCCT does not know these rules, and so cannot tell what the resource means.",
    "comparator": "A grade needs the value itself, and not a limit. Send it, or leave it out.",
}


@dataclass(frozen=True)
class Element:
    """A part of a resource, or its absence, with the FHIRPath that leads to it."""

    value: Any
    path: str

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, name: str) -> "Element":
        return Element(self._members().get(name), f"{self.path}.{name}")

    def refuse(self, why: str) -> NoReturn:
        raise ValidationError({self.path: why})

    def only(self, *names: str) -> "Element":
        """Whatever else it holds, apart from plain extensions, could change its meaning."""
        self.require_no_modifier()
        for name in self._members():
            if name.removeprefix("_") not in (*names, *_HARMLESS):
                self[name].refuse(
                    f"BCCT cannot keep {name}, and will not drop it unasked. "
                    f"Here it takes: {', '.join(names)}."
                )
            if name.startswith("_"):  # It holds the extensions of a value, or of each in a list.
                is_list = isinstance(self[name].value, list)
                for each in self[name].items() if is_list else [self[name]]:
                    each.require_no_modifier()
        return self

    def require_no_modifier(self) -> None:
        for name, why in _MODIFIERS.items():
            if self[name]:
                self[name].refuse(why)

    def items(self) -> list["Element"]:
        items = self._typed(list, "an array") or []
        return [Element(item, f"{self.path}[{place}]") for place, item in enumerate(items)]

    def text(self) -> str:
        return self._typed(str, "text") or ""

    def number(self) -> float:
        if isinstance(self.value, bool) or not isinstance(self.value, int | float):
            self.refuse("This must be a number.")
        return self.value

    def code(self, system: str, codes: Collection[str]) -> str:
        """A CodeableConcept's one code from `system`. Codings from others are its translations."""
        found = {
            coding["code"].text()
            for coding in self.only("coding", "text")["coding"].items()
            if coding.only("system", "version", "code", "display", "userSelected")["system"].text()
            == system
        }
        if len(found) != 1 or not found <= {*codes}:
            self.refuse(f"Give one code of the system {system}, out of: {', '.join(codes)}.")
        return found.pop()

    def _members(self) -> dict[str, Any]:
        return self._typed(dict, "an object") or {}

    def _typed(self, kind: type, description: str) -> Any:
        if self and not isinstance(self.value, kind):
            self.refuse(f"This must be {description}.")
        return self.value
