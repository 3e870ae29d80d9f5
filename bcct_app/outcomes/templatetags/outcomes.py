from django import template

from bcct_app.outcomes.sheet import photographs_of

register = template.Library()
register.filter(photographs_of)
