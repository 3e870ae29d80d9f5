from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag(takes_context=True)
def section(context: template.RequestContext, text: str, route: str, *others: str) -> SafeString:
    """A link of the main menu. The first whose address, or `others`, holds this page is marked."""
    address, request = reverse(route), context["request"]
    under = others if address == "/" else (address, *others)
    is_here = request.path == address or request.path.startswith(under)
    if is_here and vars(request).setdefault("section", route) == route:
        return format_html('<a href="{}" aria-current="true">{}</a>', address, text)
    return format_html('<a href="{}">{}</a>', address, text)
