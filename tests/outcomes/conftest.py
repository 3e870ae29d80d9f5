import pytest

from tests.outcomes.cases import operate, seen


@pytest.fixture
def trial(db):
    """Ten synthetic patients: five with a boost, four without, and one undated in neither arm."""
    boost = {"B1": "excellent", "B2": "good", "B3": "good", "B4": "fair"}
    for lbc, (name, grade) in enumerate(boost.items(), 1):
        seen(name, 12, grade, arm="Boost", surgeon="Dr One", lbc=lbc)
    seen("B1", 36, "good")
    seen("B2", 36, "poor")
    operate("B3", "revision", 20)
    seen("B5", 14, "poor", arm="Boost")
    operate("B5", "mastectomy", 13)
    control = [("excellent", 0.5), ("excellent", 1.5), ("good", None), ("", 1)]
    for number, (grade, lbc) in enumerate(control, 1):
        seen(f"C{number}", 12, grade, arm="Control", lbc=lbc)
    seen("C3", 36, "good")
    seen("U", None, "poor", surgery_date=None)
