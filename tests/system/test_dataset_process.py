"""SPSS and Stata files are read by a process of their own, whose crash is only a refusal."""

import random
import struct
from contextlib import suppress

import pytest

from bcct_app.tables import Unreadable, WrongEncoding, read_table, unpacked_size
from tests.tables.files import cells_of, dta, sav
from tests.tables.test_round_trips import COHORT, saved


def test_a_file_that_crashes_the_library_is_called_damaged():
    content = bytearray(saved(COHORT, "sav"))
    # The record of the variable after the missing value 99 now gives it an impossible width.
    content[content.index(struct.pack("<d", 99)) + 13] = 127
    with pytest.raises(Unreadable, match="SPSS file is damaged"):
        read_table(bytes(content))


def test_the_table_its_size_and_its_refusals_come_back():
    assert cells_of(sav({"id": ["José"]})) == [["José"]]
    assert unpacked_size(sav({"id": [1] * 1000}, compress=True)) == 8000
    with pytest.raises(WrongEncoding):
        read_table(dta({"id": ["Müller"]}, 114), encoding="utf-8")


@pytest.mark.parametrize("form", ["sav", "zsav", "dta"])
def test_damage_anywhere_gives_a_table_or_a_refusal(form):
    content, chance = saved(COHORT, form), random.Random(0)
    for _ in range(6):
        damaged = bytearray(content)
        for place in chance.sample(range(len(content)), 4):
            damaged[place] = chance.choice([0, 1, 127, 255])
        with suppress(Unreadable):
            assert len(read_table(bytes(damaged))) > 0
