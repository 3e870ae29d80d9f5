import pytest

from bcct_app.reports.pdf_fonts import abridged, printable


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("Łódź Ж Ω Nguyễn", "Łódź Ж Ω Nguyễn"),
        ("Jose\u0301", "José"),
        ("x\u0301", "x[U+0301]"),
        ("שר مر٣ مّر", "שר مر٣ مّر"),
        ("ש\u05b8ר לך", "[U+05E9][U+05B8][U+05E8] לך"),
        ("م\u064e\u0651", "[U+0645][U+064E][U+0651]"),
        ("x\u064e", "x[U+064E]"),
        ("م\u06c1", "[U+0645][U+06C1]"),
        ("ߊ कि ก", "[U+07CA] [U+0915][U+093F] [U+0E01]"),
        ("😀", "[U+1F600]"),
        ("a\u202eb\u200bc\x07", "a[U+202E]b[U+200B]c[U+0007]"),
    ],
)
def test_what_would_be_printed_wrongly_is_spelt_out(text, printed):
    assert printable(text) == printed
    assert printable(printed) == printed


def test_prose_says_what_it_leaves_out():
    assert abridged("Seen: กขคง จฉ.", 60) == "Seen: [6 characters that cannot be printed]."
    assert abridged("one two three", 7) == "one two… [shortened]"
