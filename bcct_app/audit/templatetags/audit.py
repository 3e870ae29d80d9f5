from django import template

from bcct_app.audit.wording import actor_in_words

register = template.Library()
register.filter(actor_in_words)
