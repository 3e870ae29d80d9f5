import pytest
from django.db import IntegrityError, connection, transaction

from bcct_app.audit.models import Detail
from tests.factories import assess


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit_event SET actor = 'someone else'",
        "DELETE FROM audit_event",
        "UPDATE audit_detail SET reason = 'another'",
        "UPDATE grading_modelversion SET title = 'another'",
        "DELETE FROM grading_modelversion",
    ],
)
def test_the_database_itself_refuses_to_rewrite_history(db, statement):
    assess()
    assert Detail.objects.exists()
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        connection.cursor().execute(statement)
