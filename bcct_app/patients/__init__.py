"""Patients, their visits and assessments, and the grades predicted for them."""
