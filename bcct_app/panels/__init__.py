"""Delphi panels: rounds of blind ratings that end in reference grades."""
