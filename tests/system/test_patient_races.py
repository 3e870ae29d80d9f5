"""Writers that really run at once, on each database."""

SCRIPT = """
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from bcct_app.core.models import Conflict
from bcct_app.patients.actions.assessments import correct_assessment
from tests.factories import ACTOR, assess

def together(write):
    start = threading.Barrier(16)
    def attempt(number):
        start.wait()
        try:
            write(number)
        except Conflict:
            return "conflict"
        return "saved"
    with ThreadPoolExecutor(16) as pool:
        return sorted(Counter(pool.map(attempt, range(16))).items())

print(together(lambda n: assess(operator=str(n % 8), visit="year 1", surgeon="Surgeon A")))
print(Patient.objects.count(), Visit.objects.count(), Assessment.objects.count())
one = Assessment.objects.first()
print(together(lambda n: correct_assessment(
    actor=ACTOR, assessment=one, revision=one.revision, values={"lbc": n}, reason="Again"
)))
"""


def test_sixteen_writers_make_no_copy_and_lose_no_update(either_database):
    assert either_database.python(SCRIPT).splitlines() == [
        "[('saved', 16)]",
        "1 1 8",
        "[('conflict', 15), ('saved', 1)]",
    ]
