"""What patients think of their results, and the sheet that shows a patient the unit's."""
