from dataclasses import dataclass

import pytest

from tests.fixtures.ordering import slow_first_in_each_share


@dataclass
class Item:
    """A capital letter stands for a file of slow tests."""

    path: str

    def get_closest_marker(self, name):
        return self.path.isupper()


@pytest.mark.parametrize(
    ("collected", "workers", "shares"),
    [
        ("abcdefghAABCD", 3, "AADa Bbcd Cefgh"),
        ("abcde", 2, "ab cde"),
        ("aAAAAB", 2, "AAAA Ba"),
        ("abA", 4, "A a b"),
    ],
)
def test_each_workers_share_starts_with_slow_files_and_no_test_is_lost(collected, workers, shares):
    ordered = slow_first_in_each_share([Item(path) for path in collected], workers)
    assert "".join(item.path for item in ordered) == shares.replace(" ", "")
