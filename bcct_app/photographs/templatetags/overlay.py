"""Markings as SVG."""

from django import template

from bcct_app.accounts.models import User
from bcct_app.patients.models import Assessment
from bcct_app.photographs import measured, overlay

register = template.Library()
register.filter(overlay.svg_path)


@register.simple_tag
def marked_scene(assessment: Assessment, user: User) -> overlay.Scene | None:
    if not assessment.landmarks or measured.is_blind_to(user, assessment.visit):
        return None
    return overlay.Scene.of(assessment.landmarks, measured.photograph_under(assessment))
