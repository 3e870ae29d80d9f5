"""The pages that draw on several apps: home, a patient, an assessment and the audit trail."""
