from django import template

from bcct_app.patients.own_view import OwnView

register = template.Library()
register.simple_tag(OwnView.of, name="own_view")
