"""The rule as docs/follow-up.md states it, by walking the calendar. It shares no code with it."""

from datetime import date, timedelta

import numpy as np

from bcct_app.clinical.eligibility import Standing, standing

DAY = timedelta(days=1)


def months_on(day, months):
    month = np.datetime64(day, "M") + np.timedelta64(months, "M")
    days = np.arange(month, month + np.timedelta64(1, "M"), dtype="datetime64[D]").tolist()
    return [each for each in days if each.day <= day.day][-1]


def window(start, all_months, months, width):
    """The days within its width that are nearer to it than to a rival. The earlier wins a tie."""
    target = months_on(start, months)
    rivals = [start, *(months_on(start, each) for each in all_months)]
    first, last = months_on(start, months - width), months_on(start, months + width)
    days = (first + DAY * number for number in range((last - first).days + 1))
    return [day for day in days if min(rivals, key=lambda each: abs(each - day)) == target]


def state(plan, her, today):
    """Her state and the months of its time point. `her` has every visit, and not just the last."""
    if her["ended"]:
        return "ended", None
    if "mastectomy" in her["operations"]:
        return "mastectomy", None
    if her["side"] == "both" or "other_breast" in her["operations"]:
        return "both_breasts", None
    if plan is None:
        return "no_schedule", None
    all_months, counted_from, width = plan
    dates = [her["surgery"]] if counted_from == "surgery" else [her["surgery"], her["radiotherapy"]]
    if not any(dates):
        return "no_surgery_date", None
    start = max(filter(None, dates))

    answer = "done", None
    for months in all_months:
        days = window(start, all_months, months, width)
        if any(visit >= days[0] for visit in her["visits"]):
            continue
        if counted_from == "radiotherapy" and months >= 12:
            days = [day for day in days if not is_early(start, day)]
        if today in days:
            answer = "due", months
        elif today > days[-1]:
            is_long_past = months == all_months[-1] and today > months_on(days[-1], 12)
            answer = "lapsed" if is_long_past else "overdue", months
        elif answer[0] == "done":
            answer = "not_yet_due", months
    return answer


def is_early(treated_on, day):
    return standing(visited_on=day, label="", radiotherapy_end=treated_on) == Standing.EARLY


def plan(chance):
    months = chance.sample([1, 2, 3, 6, 11, 12, 13, 18, 24, 36, 60], chance.randint(1, 4))
    return tuple(sorted(months)), chance.choice(["surgery", "radiotherapy"]), chance.randint(1, 12)


def history(chance, today):
    """Many are treated at a month's end, or within days of a whole number of months ago."""
    surgery = today - DAY * chance.randrange(2800)
    if chance.random() < 0.5:
        surgery = months_on(today, -chance.randint(1, 80)) + DAY * chance.randint(-2, 2)
    elif chance.random() < 0.3:
        surgery = surgery.replace(day=1) - DAY * chance.randint(1, 3)
    radiotherapy = min(today, surgery + DAY * chance.choice([0, -40, chance.randrange(200)]))
    visits = {
        months_on(surgery, chance.randint(0, 65)) + DAY * chance.randint(-1, 1)
        for _ in range(chance.randrange(4))
    }
    return {
        "surgery": surgery if chance.random() < 0.92 else None,
        "radiotherapy": radiotherapy if chance.random() < 0.6 else None,
        "visits": [each for each in visits if each <= today],
        "side": chance.choices(["left", "right", "", "both"], [10, 10, 10, 1])[0],
        "operations": [
            each for each in ("revision", "mastectomy", "other_breast") if chance.random() < 0.04
        ],
        "ended": chance.random() < 0.04,
    }


def some_day(chance):
    return chance.choice([date(2028, 2, 29), date(2027, 1, 1) + DAY * chance.randrange(1500)])
