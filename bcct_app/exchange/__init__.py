"""Importing and exporting assessments."""
