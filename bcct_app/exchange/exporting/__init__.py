"""Exporting patients and their assessments, under the column names that the importer reads."""

from bcct_app.exchange.exporting.columns import COLUMNS
from bcct_app.exchange.exporting.exports import FORMATS, LAYOUTS, Export, check_layout, export
from bcct_app.exchange.exporting.files import write_codebook, write_export, write_template

__all__ = [
    "COLUMNS",
    "FORMATS",
    "LAYOUTS",
    "Export",
    "check_layout",
    "export",
    "write_codebook",
    "write_export",
    "write_template",
]
