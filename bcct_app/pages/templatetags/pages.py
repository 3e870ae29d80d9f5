from django import template

from bcct_app.pages.assessment_pdf import photographs_of

register = template.Library()
register.filter(photographs_of)
