import re

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.reports.blocks import Link

register = template.Library()


@register.filter
def badge(value: str) -> SafeString:
    """A grade by its word, its position among the four, and its colour."""
    grade = Grade(value)
    pips = "".join("●" if other is grade else "○" for other in GRADES)
    return format_html(
        '<span class="badge {}" data-position="{}">{}</span>', grade.value, pips, grade.label
    )


@register.filter
def cell(content: str | Link) -> str | SafeString:
    """A cell of a `reports.blocks.Table`."""
    if isinstance(content, Link):
        return format_html('<a href="{}">{}</a>', content.url, _unbroken(content.text))
    return badge(content) if isinstance(content, Grade) else _unbroken(content)


def _unbroken(text: str) -> str | SafeString:
    """A narrow cell breaks before a short bracket, such as an interval, and not inside it."""
    if not (parts := re.fullmatch(r"(.+ )(\([^()]{1,20}\)[^()]{0,10})", text)):
        return text
    return format_html('{}<span class="unbroken">{}</span>', *parts.groups())
