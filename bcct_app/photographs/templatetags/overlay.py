"""Markings as SVG."""

from django import template

from bcct_app.patients.models import Assessment
from bcct_app.photographs import measured, overlay

register = template.Library()
register.filter(overlay.svg_path)


@register.simple_tag
def marked_scene(assessment: Assessment) -> overlay.Scene | None:
    if not assessment.landmarks:
        return None
    return overlay.Scene.of(assessment.landmarks, measured.photograph_under(assessment))
