import codecs

import pytest

from bcct_app.tables import ENCODINGS, Unreadable, WrongEncoding, encoding_warning
from tests.tables.files import cells_of, read


@pytest.mark.parametrize(
    ("name", "saved_as", "misread"),
    [
        ("Wiśniewska", "cp1250", "Wiœniewska"),
        ("José", "mac-roman", "JosŽ"),
        ("Иван", "cp1251", "Èâàí"),
    ],
)
def test_another_encoding_is_quoted_as_misread_until_it_is_chosen(name, saved_as, misread):
    content = f"id,a\n1,Ann\n2,{name}\n".encode(saved_as)
    warning = encoding_warning(read(content))
    assert f"“{misread}”" in warning
    assert "--encoding" in warning
    assert cells_of(content, encoding=saved_as)[1] == ["2", name]


@pytest.mark.parametrize(
    ("content", "chosen", "encoding"),
    [
        (b"id,a\n1,2", "", "utf-8"),
        ("id,a\n1,é".encode("utf-8-sig"), "", "utf-8"),
        ("id,a\n1,é".encode("utf-16"), "", "utf-16"),
        (b"id,a\n1,\xe9", "Windows-1252", "cp1252"),
    ],
)
def test_unicode_and_a_choice_get_no_warning(content, chosen, encoding):
    table = read(content, encoding=chosen)
    assert (table.encoding, encoding_warning(table)) == (encoding, "")


def test_the_quoted_value_is_short_and_printable_and_shows_the_accent():
    warning = encoding_warning(read(b'id,a\n1,"' + b"x" * 500 + b"\n\xe9" + b"y" * 500 + b'"'))
    assert warning.isprintable()
    assert "x éy" in warning
    assert len(warning) < 250


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_at_the_end_of_a_long_file_counts(encoding):
    content = "id,a\n" + f"1,{'x' * 200}\n" * 10_000 + "2,José\n"
    assert cells_of(content.encode(encoding))[-1] == ["2", "José"]


def test_a_databases_control_characters_are_still_text():
    assert cells_of(b"id,a\r\n1,x\x0by\r\n\x1a") == [["1", "x\x0by"]]


@pytest.mark.parametrize(
    "name", ["klingon", "zip", "rot13", "hex", "idna", "undefined", "unicode_escape", "a\0b", " "]
)
def test_a_name_that_is_not_a_text_encoding_is_refused(name):
    with pytest.raises(Unreadable, match=r"not an encoding.*--encoding"):
        read(b"id,a\n1,2", encoding=name)


def test_bytes_that_the_chosen_encoding_lacks_are_refused_with_their_line():
    with pytest.raises(WrongEncoding, match=r"Line 3 is not UTF-8.*--encoding"):
        read(b"id,a\r1,2\r2,\xe9", encoding="utf8")


@pytest.mark.parametrize("name", ENCODINGS)
def test_each_encoding_on_offer_goes_by_the_name_that_a_table_reports(name):
    assert (
        read("id,a\n1,2".encode(name), encoding=name).encoding == codecs.lookup(name).name == name
    )
