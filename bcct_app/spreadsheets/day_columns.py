"""The columns in which a coded export carries times without dates.

Day 0 is her surgery or, where that date is unknown, her earliest exported date of any kind.
"""

# Each date's field gives two columns: `<stem>_day` and `<stem>_month`.
STEMS = {
    "assessed_on": "assessed",
    "radiotherapy_end": "radiotherapy_end",
    "revision_date": "revision",
    "other_breast_date": "other_breast",
    "mastectomy_date": "mastectomy",
}
LABELS = {
    "surgery_day": "Day of surgery: 0 if its date is known",
    "assessed_day": "Days from surgery to the visit",
    "assessed_month": "Whole months from surgery to the visit",
    "radiotherapy_end_day": "Days from surgery to the end of radiotherapy",
    "radiotherapy_end_month": "Whole months from surgery to the end of radiotherapy",
    "revision_day": "Days from surgery to revision",
    "revision_month": "Whole months from surgery to revision",
    "other_breast_day": "Days from surgery to surgery to the other breast",
    "other_breast_month": "Whole months from surgery to surgery to the other breast",
    "mastectomy_day": "Days from surgery to mastectomy",
    "mastectomy_month": "Whole months from surgery to mastectomy",
    "follow_up_months": "Whole months from surgery to the export",
    "shared_label": "Visit label, if many patients share it",
}
