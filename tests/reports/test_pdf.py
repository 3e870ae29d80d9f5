import io

from pypdf import PdfReader

from bcct_app.clinical.harris import Grade
from bcct_app.reports import charts, pdf
from bcct_app.reports.blocks import Link, Picture, Section, Table, Text


def pages(*blocks):
    content = pdf.render(title="Title", sections=[Section("a", "Part", blocks)], footer="Foot")
    return PdfReader(io.BytesIO(content)).pages


def test_markup_stays_text_and_no_character_is_lost():
    (page,) = pages(Text('<img src="missing.png"/> &amp; −1 × Łódź Ж 😀'))
    assert '<img src="missing.png"/> &amp; −1 × Łódź Ж [U+1F600]' in page.extract_text()


def test_a_long_table_repeats_its_header_and_every_page_has_the_footer():
    rows = [[Link(f"P{number}", "/"), Grade.GOOD] for number in range(100)]

    texts = [page.extract_text() for page in pages(Table("Caption", ["Who", "Grade"], rows))]

    assert len(texts) > 1
    assert all("Who" in text and "Foot" in text for text in texts)
    assert "P99" in texts[-1]
    assert sum(text.count("Good") for text in texts) == 100


def test_a_picture_is_embedded():
    (page,) = pages(Picture("a", "A chart", lambda: charts.reliability([0.1], [0.2])))
    assert len(page.images) == 1
