"""Folders of plain rectangles, and the two doors by which they go in."""

import io
import json
import zlib
from typing import NamedTuple

from django.core.management import CommandError, call_command
from PIL import Image

from bcct_app.folders import disk
from bcct_app.photographs.models import Photograph
from tests.photographs.factories import image_file


class Run(NamedTuple):
    out: str
    err: str
    refusal: str


class Folder:
    def __init__(self, path):
        self.path = path
        path.mkdir()

    def add(self, *names, content=None):
        """Each name has a picture of its own, unless the content is given."""
        for name in names:
            colour = tuple(zlib.crc32(ascii(name).encode()).to_bytes(4)[:3])
            picture = image_file(Image.new("RGB", (400, 300), colour)).getvalue()
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(picture if content is None else content)
        return self

    def read(self, name):
        return (self.path / name).read_bytes()

    def load(self, *options, pattern="{patient_id}_{visit}", consent="care"):
        out, err, refusal = io.StringIO(), io.StringIO(), ""
        arguments = (str(self.path), "--pattern", pattern, "--consent", consent, *options)
        try:
            call_command("import_photographs", *arguments, stdout=out, stderr=err)
        except CommandError as error:
            refusal = str(error)
        return Run(out.getvalue(), err.getvalue(), refusal)


class Tab:
    """It makes the requests that the page's script does."""

    def __init__(self, client, folder, **choices):
        self.client, self.folder = client, folder
        files = disk.files_in(folder.path)
        self.listing = json.dumps([[each.path, each.size, 0, each.content] for each in files])
        self.review = client.post("/imports/folder/names/", {"listing": self.listing}).json()
        if choices:
            self.choose(**choices)

    def choose(self, **changes):
        typed = {name: json.dumps(v) if isinstance(v, dict) else v for name, v in changes.items()}
        sent = {"listing": self.listing, "batch": self.review["batch"], **self.review["choices"]}
        response = self.client.post("/imports/folder/names/", sent | typed)
        if response.status_code == 200:
            self.review = response.json()
        return response

    @property
    def rows(self):
        return {row["path"]: row for row in self.review["rows"]}

    def send(self, name, crop=(0, 0, 0, 0)):
        sent = {
            "batch": self.review["batch"],
            "ticket": self.rows[name]["ticket"],
            "crop": json.dumps(crop),
            "file": io.BytesIO(self.folder.read(name)),
        }
        return self.client.post("/imports/folder/file/", sent)


def stored():
    """Each photograph's patient, label, date and view."""
    columns = ("visit__patient__identifier", "visit__label", "visit__date", "view")
    return sorted(Photograph.objects.values_list(*columns), key=str)
