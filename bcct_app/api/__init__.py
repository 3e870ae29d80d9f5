"""The API for hospital systems."""
