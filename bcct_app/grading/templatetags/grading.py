from django import template

from bcct_app.grading import evidence, regrading

register = template.Library()

register.filter(evidence.local_record)
register.filter(evidence.main_figure)


@register.inclusion_tag("grading/regrading.html")
def regrading_notice() -> dict[str, str]:
    return {"notice": regrading.notice()}
