"""Who is due for a visit: schedules, the rule, and ending a patient's follow-up."""
