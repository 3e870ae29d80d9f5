"""Workbooks that Excel opens and openpyxl does not: “Strict Open XML”, and unusual styles."""

import io
import re
import shutil
import zipfile
from xml.etree import ElementTree

import defusedxml.ElementTree

from bcct_app.tables import limits

_STYLES = "xl/styles.xml"
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
# As far as cells go, the strict form differs from the usual one only in its namespaces.
_STRICT = re.compile(rb'"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/')
_USUAL = rb'"http://schemas.openxmlformats.org/\1/2006/'


def is_strict(main_part: bytes) -> bool:
    return bool(_STRICT.search(main_part))


def repaired(content: bytes) -> bytes:
    """A copy with the usual namespaces, whose styles hold nothing but their number formats."""
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in set(old.namelist()):
            if name == _STYLES:
                new.writestr(name, _only_number_formats(old.read(name)))
            elif name.endswith((".xml", ".rels")):
                with old.open(name) as source, new.open(name, "w") as copy:
                    # A sheet may be large, but declares its namespaces at its start.
                    is_sheet = name.startswith("xl/worksheets/")
                    start = source.read(limits.MEGABYTE if is_sheet else -1)
                    copy.write(_STRICT.sub(_USUAL, start))
                    shutil.copyfileobj(source, copy)
    return file.getvalue()


def _only_number_formats(styles: bytes) -> bytes:
    old = defusedxml.ElementTree.fromstring(styles)
    new = ElementTree.Element("styleSheet", xmlns=_MAIN)
    formats = ElementTree.SubElement(new, "numFmts")
    for each in old.iterfind("{*}numFmts/{*}numFmt"):
        kept = {name: each.attrib[name] for name in ("numFmtId", "formatCode")}
        ElementTree.SubElement(formats, "numFmt", kept)
    cell_styles = ElementTree.SubElement(new, "cellXfs")
    for each in old.iterfind("{*}cellXfs/{*}xf"):
        ElementTree.SubElement(cell_styles, "xf", numFmtId=each.get("numFmtId", "0"))
    # Every style refers to the first of each of these.
    ElementTree.SubElement(ElementTree.SubElement(new, "fonts"), "font")
    ElementTree.SubElement(ElementTree.SubElement(new, "borders"), "border")
    fill = ElementTree.SubElement(ElementTree.SubElement(new, "fills"), "fill")
    ElementTree.SubElement(fill, "patternFill")
    return ElementTree.tostring(new)
