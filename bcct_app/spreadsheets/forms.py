"""The form that takes a spreadsheet."""

from typing import Any

from django import forms

from bcct_app.core.forms import Form
from bcct_app.tables import MOST_BYTES, Unreadable, limits


class UploadForm(Form):
    file = forms.FileField(
        label="File",
        help_text="Excel (.xlsx, .xls), .ods, CSV, TSV, SPSS (.sav) or Stata (.dta), "
        f"up to {MOST_BYTES // limits.MEGABYTE} MB.",
        error_messages={"required": "Choose a file.", "empty": "The file is empty."},
    )

    def clean_file(self) -> Any:
        try:
            limits.check_size(self.cleaned_data["file"].size)
        except Unreadable as error:
            raise forms.ValidationError(str(error)) from error
        return self.cleaned_data["file"]
