"""Sending a request that leaves no trace, and looking at all that it gave out and changed."""

import io
import re
import zipfile
from dataclasses import dataclass, field

import pypdf
from django.apps import apps
from django.db import connection, transaction
from django.test import Client
from PIL import Image

from bcct_app.panels.models import Rating

# Each model of patients' data, with the prefix of a lookup from its rows to their patient.
TO_PATIENT = {
    model: model.objects.all().to_patient
    for model in apps.get_models()
    if hasattr(model._default_manager, "visible_to")
} | {Rating: "case__visit__patient__"}
UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_TABLES = "|".join(model._meta.db_table for model in TO_PATIENT)
_WRITE = re.compile(rf'(INSERT( OR \w+)? INTO|UPDATE|DELETE FROM) "({_TABLES})"')


def rows_of(patients):
    """Every stored value about these patients, by model."""
    return {
        model: list(model.objects.filter(**{f"{to}pk__in": patients}).order_by("pk").values())
        for model, to in TO_PATIENT.items()
    }


def ids_in(text):
    return {each.replace("-", "") for each in UUID.findall(text)}


def middle_of(image):
    return image.convert("RGB").getpixel((image.width // 2, image.height // 2))


@dataclass
class Reply:
    status: int
    text: str = ""  # Of its headers and body, and of whatever is packed inside that.
    colours: set = field(default_factory=set)  # At the middle of each picture in it.
    has_changed_theirs: bool = False
    unrecorded: set = field(default_factory=set)  # Whom it shows, with nothing on her trail.

    @classmethod
    def of(cls, response):
        names = ("Location", "Warning", "Link", "Content-Disposition")
        reply = cls(response.status_code, " ".join(response.get(name, "") for name in names))
        reply.unpack(response.getvalue())
        return reply

    def shows_picture(self, colour):
        """Of one plain colour, so that it is known again however it was scaled or encoded."""
        return any(
            all(abs(one - other) < 5 for one, other in zip(found, colour, strict=True))
            for found in self.colours
        )

    def unpack(self, content):
        file = io.BytesIO(content)
        if content.startswith(b"%PDF"):
            document = pypdf.PdfReader(file)
            self.text += str(document.metadata.title)
            for page in document.pages:
                self.text += page.extract_text()
                self.text += str([each.get_object().get("/A") for each in page.annotations or ()])
                for picture in page.images:
                    self.unpack(picture.data)
        elif content.startswith(b"PK"):  # A workbook is one too.
            with zipfile.ZipFile(file) as archive:
                for name in archive.namelist():
                    self.text += name
                    if name != "docProps/core.xml":
                        self.unpack(archive.read(name))
        elif content.startswith((b"\xff\xd8", b"\x89PNG")):
            self.colours.add(middle_of(Image.open(file)))
        else:
            self.text += content.decode(errors="replace")


class Walker:
    """An account or a key. `watched` holds the keys of patients whose rows it must not change."""

    def __init__(self, *, user=None, key=None, watched=(), witness=None):
        self.is_key = key is not None
        self.client = Client(headers={"Authorization": f"Bearer {key}"} if key else {})
        if user:
            self.client.force_login(user)
        self.cookies = self.client.cookies.output(header="", attrs=[], sep=";")
        self.witness = witness
        self.watched, self.before = watched, rows_of(watched)

    def send(self, method, address, body=None):
        self.client.cookies.clear()
        self.client.cookies.load(self.cookies)
        options = {}
        if self.is_key and method != "get" and not address.endswith("_search"):
            options = {"content_type": "application/json", "headers": {"If-Match": "*"}}
        writes = []

        def note_writes(execute, sql, *arguments):
            writes.append(_WRITE.match(sql))
            return execute(sql, *arguments)

        with transaction.atomic(), connection.execute_wrapper(note_writes):
            response = getattr(self.client, method)(address, body, **options)
            reply = Reply.of(response)
            if self.witness:
                reply.unrecorded = self.witness.unrecorded(reply, f"{address} {body}")
            reply.has_changed_theirs = any(writes) and rows_of(self.watched) != self.before
            transaction.set_rollback(True)
        return reply
