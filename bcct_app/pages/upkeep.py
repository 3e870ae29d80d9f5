"""What an administrator has to see to on the server."""

from collections.abc import Iterator

from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.html import format_html

from bcct_app.core import disk, hooks
from bcct_app.patients import fragments
from bcct_app.photographs import unowned


def warnings() -> Iterator[str]:
    if disk.is_low():
        yield (
            f"The server's disk has only {filesizeformat(disk.free_bytes())} free. "
            "Once it is full, nothing can be saved or shown."
        )
    yield from hooks.collect("upkeep")
    yield from beyond_erasure()


def beyond_erasure() -> Iterator[str]:
    if fragments.remain():
        yield fragments.REMAIN
    if unowned.some_are_kept():
        yield format_html(
            "Some files among the photographs belong to no record, so erasure does not reach them. "
            '<a href="{}">Review the files</a>',
            reverse("unowned_files"),
        )
