from django.conf import settings
from django.utils import timezone


def download_name(stem: str, extension: str) -> str:
    """The stem is never an identifier, since a browser keeps the names of its downloads."""
    if settings.DEMO:
        stem = f"synthetic-{stem}"
    return f"{stem}-{timezone.localdate()}.{extension}"
