import pytest
from django.core.management import CommandError, call_command


@pytest.mark.django_db
def test_other_machines_are_served_only_under_a_stated_address():
    with pytest.raises(CommandError, match="set BCCT_URL"):
        call_command("web", host="0.0.0.0", port=0)
