"""Downloading her copy as an administrator does, and opening it."""

import io
import json
from zipfile import ZipFile


class Copy:
    def __init__(self, response):
        self.zip = ZipFile(io.BytesIO(response.getvalue()))
        self.page = self.zip.read("index.html").decode()
        self.json = self.zip.read("data.json").decode()
        self.data = json.loads(self.json)
        self.pictures = [name for name in self.zip.namelist() if name.startswith("photographs/")]

    @property
    def text(self):
        return " ".join([self.page, self.json, *self.zip.namelist()])

    def column(self, part, name):
        return [row[name] for row in self.data[part]]


def ask(client, patient, **form):
    return client.post(f"{patient.get_absolute_url()}everything/", form)


def copy_of(client, patient, **form):
    return Copy(ask(client, patient, **form))
