"""Arabic, Hebrew and Chinese in a PDF. What is seen is written from left to right, in escapes or
with `[::-1]`, since an editor would reorder it again."""

import io
import random
import re
import unicodedata
from pathlib import Path

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.misc.psCharStrings import T2CharString
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pypdf import PdfReader
from pypdf.generic import ContentStream

from bcct_app.reports import machine_fonts, pdf
from bcct_app.reports.blocks import Section, Table, Text

SARAH, COHEN, ALEF, MARYAM = "שרה", "כהן", "א", "مريم"
MARYAM_SEEN = "".join(
    unicodedata.lookup(f"ARABIC LETTER {form} FORM")
    for form in ("MEEM FINAL", "YEH INITIAL", "REH FINAL", "MEEM INITIAL")
)


def page_of(*blocks, title="Title", footer="Foot"):
    content = pdf.render(title=title, sections=[Section("a", "", blocks)], footer=footer)
    return PdfReader(io.BytesIO(content)).pages[0]


def drawn(page):
    """Each line's glyphs as they are set. A reader's text extraction would reorder them."""
    lines, characters = [""], {}
    for operands, operator in ContentStream(page.get_contents(), page.pdf).operations:
        if operator == b"Tf":
            font = page["/Resources"]["/Font"][operands[0]]
            table = font["/ToUnicode"].get_data().decode() if "/ToUnicode" in font else ""
            pairs = re.findall(r"<(\w\w)> <(\w{4})>", table)
            characters = {int(code, 16): chr(int(point, 16)) for code, point in pairs}
        elif operator == b"Tj":
            lines[-1] += "".join(characters[code] for code in operands[0].original_bytes)
        elif operator in (b"T*", b"ET"):
            lines.append("")
    return [line for line in lines if line]


def seen(text):
    """The lines of one paragraph, which follow the footer, the page's number and the title."""
    return drawn(page_of(Text(text)))[3:]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (f"Dr {SARAH} {COHEN} only.", f"Dr {COHEN[::-1]} {SARAH[::-1]} only."),
        (f"Dr {MARYAM}.", f"Dr {MARYAM_SEEN}."),
        ("لا", "\N{ARABIC LIGATURE LAM WITH ALEF ISOLATED FORM}"),
        (f"{SARAH} 12 against B", f"12 {SARAH[::-1]} against B"),
        (f"{SARAH} ({COHEN}) (B)", f"({COHEN[::-1]}) {SARAH[::-1]} (B)"),
        (f"<b>{SARAH}</b> &amp;", f"<b>{SARAH[::-1]}</b> &amp;"),
        (f"{MARYAM}-2024-001", f"2024-001-{MARYAM_SEEN}"),
        (f"{MARYAM} \u0661\u0662-\u0663", f"\u0661\u0662-\u0663 {MARYAM_SEEN}"),
        (f"{SARAH}-12B", f"12B-{SARAH[::-1]}"),
        (f"{ALEF}12", f"12{ALEF}"),
        (f"12{ALEF}", f"{ALEF}12"),
        (f"12{ALEF}34", f"34{ALEF}12"),
        (f"P12-{ALEF}-34", f"P12-{ALEF}-34"),
    ],
)
def test_letters_are_joined_and_in_order_beside_latin_text_and_digits(typed, expected):
    assert seen(typed) == [expected]


def test_no_identifier_loses_a_character_or_has_its_numbers_turned_or_run_together():
    generator = random.Random(0)
    parts = [SARAH, ALEF, "ء", "P", "12", "3", "2024-001", "-", "/"]
    names = ["".join(generator.choices(parts, k=generator.randint(2, 6))) for _ in range(300)]
    number = re.compile(r"\d+(?:[-/]\d+)*")
    for start in range(0, len(names), 30):
        batch = names[start : start + 30]
        lines = drawn(page_of(*(Text(f"Patient {name}") for name in batch)))[3:]
        for name, line in zip(batch, lines, strict=True):
            printed = unicodedata.normalize("NFKC", line.removeprefix("Patient "))
            assert sorted(printed) == sorted(name)
            assert sorted(number.findall(printed)) == sorted(number.findall(name)), name


def test_a_wrapped_cell_reads_from_its_first_line_down_and_each_line_from_the_right():
    words = [word for number in range(1, 22) for word in (SARAH, COHEN, str(number**3))]
    table = Table("", (), [[" ".join(words), ""]], widths=(1, 4))
    lines = drawn(page_of(table))[3:]
    read = [word for line in lines for word in reversed(line.split())]
    assert len(lines) > 8
    assert any(line.split()[-1].isdigit() for line in lines)
    assert [word if word.isdigit() else word[::-1] for word in read] == words


def test_titles_headers_and_the_footer_are_in_order_too():
    table = Table(f"C {SARAH}", [f"H {MARYAM}"], [["x"]])
    lines = drawn(page_of(table, title=f"T {SARAH}", footer=f"By {MARYAM}"))
    backwards = SARAH[::-1]
    assert {f"By {MARYAM_SEEN}", f"T {backwards}", f"C {backwards}", f"H {MARYAM_SEEN}"} < {*lines}


@pytest.fixture
def install(monkeypatch):
    """Make these the machine's only fonts."""

    def only(*paths):
        monkeypatch.setattr(machine_fonts, "findSystemFonts", lambda: list(map(str, paths)))
        machine_fonts._candidates.cache_clear()

    yield only
    machine_fonts._candidates.cache_clear()


def made_font(path, characters, *, is_truetype=True, embedding=0):
    """A synthetic font with blank glyphs, and enough of them to need subsetting."""
    names = [".notdef", *(f"g{number}" for number in range(300))]
    builder = FontBuilder(1000, isTTF=is_truetype)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(dict(zip(map(ord, characters), names[1:], strict=False)))
    if is_truetype:
        builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
    else:
        builder.setupCFF(path.stem, {}, {n: T2CharString(program=["endchar"]) for n in names}, {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    builder.setupOS2(fsType=embedding)
    builder.setupPost()
    builder.save(path)
    return path


def test_without_a_usable_font_chinese_is_spelt_out(install, tmp_path):
    (damaged := tmp_path / "damaged.ttf").write_bytes(b"not a font")
    unusable = [
        damaged,
        made_font(tmp_path / "postscript.otf", "中王", is_truetype=False),
        made_font(tmp_path / "forbidden.ttf", "中王", embedding=2),
        made_font(tmp_path / "placeholders.ttf", "中王\u0378"),
    ]
    install(*unusable)
    assert seen("Dr 王") == ["Dr [U+738B]"]

    install(*unusable, made_font(tmp_path / "usable.ttf", "中王ก"))
    assert seen("Dr 王李ก") == ["Dr 王[U+674E][U+0E01]"]


def test_the_documented_font_is_embedded_and_a_long_passage_wraps_in_its_cell(install):
    font = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")
    if not font.exists():
        pytest.skip("It needs the package fonts-wqy-microhei.")
    install(font)
    passage = "王小明さくら김민준P-12" * 6
    page = page_of(Table("", (), [[passage, ""]], widths=(1, 4)), footer="By 王")
    footer, _, _, *lines = drawn(page)
    assert (footer, "".join(lines)) == ("By 王", passage)
    assert len(lines) > 4
    fonts = page["/Resources"]["/Font"].values()
    (used,) = (each for each in fonts if "WenQuanYi" in each["/BaseFont"])
    assert "/FontFile2" in used["/FontDescriptor"]


def test_no_font_is_looked_for_until_it_is_needed(install, monkeypatch):
    install()
    monkeypatch.setattr(machine_fonts, "findSystemFonts", pytest.fail)
    assert seen(f"Łódź 😀 {SARAH}") == [f"Łódź [U+1F600] {SARAH[::-1]}"]
