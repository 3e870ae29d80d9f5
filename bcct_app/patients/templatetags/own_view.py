from django import template

from bcct_app.patients import own_view as views
from bcct_app.patients.models import Visit

register = template.Library()


@register.simple_tag(takes_context=True)
def own_view(context: template.Context, visit: Visit) -> views.OwnView:
    """A page of many visits has `variables` in its context, which saves a query for each."""
    most_words = views.FEWER_WORDS if context.get("brief") else views.MOST_WORDS
    return views.OwnView.of(visit, context.get("variables"), most_words)
