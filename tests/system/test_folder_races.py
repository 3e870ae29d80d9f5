"""A folder's files that really come at once, and a command that is really killed."""

from tests.folders.folders import Folder

SCRIPT = """
import io, threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from django.core.exceptions import ValidationError
from PIL import Image
from bcct_app.folders import batches, loading
from bcct_app.folders.naming import Place
from bcct_app.photographs.pictures import Crop
from tests.factories import ACTOR
from tests.photographs.factories import image_file

def together(colour, identifier):
    start, batch = threading.Barrier(6), batches.start(ACTOR)
    content = image_file(Image.new("RGB", (400, 300), colour)).getvalue()
    def attempt(number):
        order = loading.Order(Place(identifier(number), None, "a", "front"), None, None, "care")
        file, crop = io.BytesIO(content), Crop(top=number, bottom=5 - number)
        start.wait()
        try:
            loaded = loading.load(actor=ACTOR, batch=batch, order=order, file=file, crop=crop)
        except ValidationError:
            return "refused"
        return loaded.outcome.value
    with ThreadPoolExecutor(6) as pool:
        return sorted(Counter(pool.map(attempt, range(6))).items())

print(together("tan", lambda number: "P"))
print(together("teal", lambda number: f"Q{number}"))
print(Patient.objects.count(), Photograph.objects.count())
"""
KILLED = """
import os
from django.core.management import call_command
from bcct_app.photographs import storing
storing.audit = lambda *_: os._exit(0)
call_command("import_photographs", "folder", "--pattern={patient_id}", "--consent=care")
"""


def test_one_picture_sent_six_times_at_once_is_stored_once(either_database):
    assert either_database.python(SCRIPT).splitlines() == [
        "[('stored', 1), ('stored_before', 5)]",
        "[('refused', 5), ('stored', 1)]",
        "2 2",
    ]
    assert len(list(either_database.data_dir.glob("files/*/*"))) == 2


def test_the_file_that_a_killed_command_was_writing_is_removed(installation):
    Folder(installation.folder / "folder").add("P1.jpg")
    installation.python(KILLED)
    (abandoned,) = installation.data_dir.glob("files/photographs/*")
    run = installation.run(
        "import_photographs", "folder", "--pattern={patient_id}", "--consent=care"
    )
    assert run.stdout.startswith("Stored: 1.")
    (stored,) = installation.data_dir.glob("files/*/*")
    assert stored != abandoned
