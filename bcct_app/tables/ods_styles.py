"""An OpenDocument spreadsheet's styles, with each number format spelt as Excel spells it."""

import io
from xml.etree.ElementTree import Element

import defusedxml.ElementTree

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
_BODY = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}body"
_MOST_DIGITS = 50
_MOST_ANCESTORS = 20


class Styles:
    def __init__(self, *documents: bytes) -> None:
        """Each document is read as far as its body. A later one's styles prevail."""
        self.of_hidden_sheets: set[str] = set()
        self._cell_styles: dict[str, Element] = {}
        self._data_styles: dict[str, Element] = {}
        self._codes: dict[str, str] = {}
        for document in documents:
            if document:
                for element in _styles_in(document):
                    self._add(element)

    def number_format(self, cell_style: str) -> str:
        """Empty if the style has none."""
        if cell_style not in self._codes:
            self._codes[cell_style] = self._code(cell_style)
        return self._codes[cell_style]

    def _add(self, element: Element) -> None:
        name = element.attrib[f"{_STYLE}name"]
        family = element.get(f"{_STYLE}family")
        if element.tag.startswith(_NUMBER):
            self._data_styles[name] = element
        elif family == "table-cell":
            self._cell_styles[name] = element
        elif family == "table" and any(each.get(f"{TABLE}display") == "false" for each in element):
            self.of_hidden_sheets.add(name)

    def _code(self, cell_style: str) -> str:
        style = self._data_styles.get(self._data_style_name(cell_style))
        if style is None:
            return ""
        # A format of several sections refers to the others, and the first is for positive numbers.
        section = style.find(f"{_STYLE}map")
        if section is not None:
            style = self._data_styles.get(section.get(f"{_STYLE}apply-style-name", ""), style)
        return _spelt(style)

    def _data_style_name(self, cell_style: str) -> str:
        for _ in range(_MOST_ANCESTORS):
            style = self._cell_styles.get(cell_style)
            if style is None:
                break
            if f"{_STYLE}data-style-name" in style.attrib:
                return style.attrib[f"{_STYLE}data-style-name"]
            cell_style = style.get(f"{_STYLE}parent-style-name", "")
        return ""


def _styles_in(document: bytes) -> list[Element]:
    styles = []
    for _, element in defusedxml.ElementTree.iterparse(io.BytesIO(document), events=["start"]):
        if element.tag == _BODY:
            break
        if f"{_STYLE}name" in element.attrib:
            styles.append(element)
    return styles


def _spelt(style: Element) -> str:
    parts = []
    for part in style:
        if part.tag == f"{_NUMBER}number":
            parts.append(_mask(part))
        elif part.tag == f"{_NUMBER}scientific-number":
            parts.append("General")
        elif part.tag == f"{_NUMBER}fraction":
            return "General"
        elif part.tag in (f"{_NUMBER}text", f"{_NUMBER}currency-symbol"):
            parts.append(_literal(part.text))
    code = "".join(parts)
    if style.tag == f"{_NUMBER}percentage-style":  # Elsewhere a % is only text.
        code = code.replace("\\%", "%")
    return code


def _mask(number: Element) -> str:
    """Such as 000\\-0000 or 0.00."""
    places = ["0"] * _digits(number, "min-integer-digits") or ["#"]
    texts = {}
    for embedded in number.iterfind(f"{_NUMBER}embedded-text"):
        texts[_digits(embedded, "position")] = _literal(embedded.text)
    places += ["#"] * (max(texts, default=0) + 1 - len(places))
    mask = ""
    for position, place in enumerate(places):  # From the units leftwards.
        mask = place + texts.get(position, "") + mask
    decimals = _digits(number, "decimal-places")
    if f"{_NUMBER}min-decimal-places" in number.attrib:
        decimals = _digits(number, "min-decimal-places")
    if decimals:
        return f"{mask}.{'0' * decimals}"
    return mask


def _digits(element: Element, attribute: str) -> int:
    return min(int(element.get(_NUMBER + attribute, 0)), _MOST_DIGITS)


def _literal(text: str | None) -> str:
    return "".join(f"\\{character}" for character in text or "")
