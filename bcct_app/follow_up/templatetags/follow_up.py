"""What the home page, her page and the merge page need to know of follow-up."""

from django import template

from bcct_app.accounts.models import User
from bcct_app.follow_up import endings, home, presenters
from bcct_app.follow_up.models import Ending
from bcct_app.patients.models import Patient

register = template.Library()
register.simple_tag(home.who_is_due)
register.simple_tag(presenters.line_of, name="follow_up_of")
register.simple_tag(endings.ending_of)


@register.simple_tag
def merged_ending(user: User, duplicate: Patient, into: Patient) -> Ending | None:
    return endings.prevailing(endings.of_records(user, duplicate, into))
