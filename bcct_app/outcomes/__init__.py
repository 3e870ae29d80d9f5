"""The unit's results."""
