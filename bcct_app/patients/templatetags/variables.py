from django import template

from bcct_app.patients.variables import in_words

register = template.Library()
register.filter(in_words)
