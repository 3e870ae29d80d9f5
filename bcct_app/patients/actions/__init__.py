"""Every write to a patient, a visit, an assessment or a prediction."""
