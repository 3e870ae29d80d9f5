"""An assessment's first screen."""

import re

from playwright.sync_api import expect

from tests.fixtures.browser import (
    DESKTOP,
    PHONE,
    TABLET,
    assert_accessible,
    create_account,
    running_off,
)

TABLET_SIDEWAYS = {"width": 1024, "height": 768}
# Every word that is drawn within the window, the masthead's and the scale's numbers among them.
WORDS_ON_SCREEN = r"""() => {
    const words = [], range = document.createRange();
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const text = texts.currentNode, holder = text.parentElement;
        if (!holder.checkVisibility() || holder.closest(".visually-hidden, .skip")) continue;
        for (const word of text.data.matchAll(/\S*[\p{L}\d]\S*/gu)) {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            const box = range.getBoundingClientRect();
            if (box.width && box.bottom > 0 && box.top < innerHeight) words.push(word[0]);
        }
    }
    return words;
}"""


def test_a_hard_result_is_on_the_first_screen_in_under_a_hundred_words(installation, page):
    # Given a result with many cautions, a photograph and an earlier visit
    address = installation.python(
        "from tests.pages.hard_result import hard_result\nprint(hard_result().get_absolute_url())"
    )
    server = installation.serve(command="web")
    create_account(page, server.link)

    # When a correction brings her to it, with a message, while a regrading is unfinished
    page.goto(f"{server.url}{address}correct/")
    page.get_by_role("group", name="Scar visibility").get_by_role("textbox").fill("2.6")
    page.get_by_label("Reason").fill("Scored again")
    page.get_by_role("button", name="Save correction").click()
    expect(page.get_by_role("status").first).to_contain_text("Correction saved.")

    # Then each answer is wholly on the first screen, beside one caution
    answers = {
        ".verdict": "Good to Fair",
        "#result .scale": "Excellent",
        ".own-view": "Poor",
        ".marked": "Show photograph",
        "#change": re.compile("Since 1 Sep 2023.*Revision in between", re.DOTALL),
        "#change a": "Side by side",
        "#heaviest": re.compile(r"Lower breast outline: \d\.\d cm apart"),
        "#caution": "The marking looks wrong",
        "#cautions > summary": re.compile("[3-9] more cautions"),
    }
    for size in (TABLET, TABLET_SIDEWAYS, DESKTOP):
        page.set_viewport_size(size)
        for selector, text in answers.items():
            expect(page.locator(selector)).to_contain_text(text)
            expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
        expect(page.locator(".warning:visible")).to_have_count(1)
        words = page.evaluate(WORDS_ON_SCREEN)
        assert 60 < len(words) < 100, " ".join(words)

    # And one tap fetches the photograph
    with page.expect_response(lambda reply: reply.request.resource_type == "image") as picture:
        page.get_by_role("button", name="Show photograph").click()
    assert picture.value.ok

    # And with every fold open, it is accessible and fits a phone
    page.set_viewport_size(PHONE)
    assert not running_off(page)
    assert_accessible(page)

    # And while its marking is corrected, the picture shows the whole range too
    page.get_by_role("link", name="Open the marking").click()
    expect(page.locator("#readout")).to_have_text("Good to Fair")
