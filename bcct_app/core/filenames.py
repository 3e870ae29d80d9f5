from django.conf import settings
from django.utils import timezone


def download_name(stem: str, extension: str) -> str:
    """The stem is never an identifier, since a browser keeps the names of its downloads."""
    return f"{'synthetic-' * settings.DEMO}{stem}-{timezone.localdate()}.{extension}"
