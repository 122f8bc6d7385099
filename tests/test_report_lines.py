"""The way from a report's figures to their lines, in Chromium: search, filters, Back, the map."""

import random
import re
from pathlib import Path

from test_report import import_rows, open_page

import sense_tagger

# Spellings in which an n-gram's tokens are not the characters of the line.
AWKWARD = [
    *("we", "We", "_we_", "don’t", "do n't", "don't", "--", "—", ",", "(", "“so”", '"so"', "God's"),
    *(
        "well-known",
        "ſo",
        "Cæsar",
        "per- ceive",
        "p. 3",
        "WE",
        "awe",
        "see",
        "seem",
        'So."',
        "élan",
        "*",
    ),
]


def shown(browser):
    """How many lines the concordance has chosen."""
    found = re.search(r"of ([\d,]+)\.", browser.inner_text("[role=status]"))
    return int(found[1].replace(",", "")) if found else 0


def search(browser, query):
    browser.fill("[name=search]", query)
    return browser.locator(".lines li").evaluate_all(
        "all => all.map(x => [...x.querySelectorAll('mark')].map(y => y.textContent).join(''))"
    )


def test_search_finds_whole_words_at_the_target_and_every_ngram(browser):
    rng, rows = random.Random(0), []
    for number in range(40):
        left, right = (" ".join(rng.choices(AWKWARD, k=rng.randrange(4))) for _ in "lr")
        left, target = f"{left} ".lstrip(), rng.choice(["saw", "Saw", "ſaw"])
        text, span = f"{left}{target} {right}", {"start": len(left), "end": len(left) + 3}
        rows.append({"text": text, **span, "sense": "eyes", "doc": f"d{number}"})
    plain = [
        "Here you [see] a heron, and you seem glad.",
        "If you seek it, they [see] it; you see?",
        "Bayou [see] the herons.",
        "You _[see]_ that it is a long way down the river, past the mill, to the heron's nest.",
    ]
    for text in plain:
        span = {"start": text.index("["), "end": text.index("]") - 1}
        rows.append({"text": re.sub(r"[][]", "", text), **span, "sense": "eyes"})
    import_rows("odd", rows, word="see", origin="model-labelled")
    sense_tagger.report("odd")
    faults = open_page(browser)

    assert sorted(search(browser, "YOU  see")) == ["You _see", "you see"]
    assert search(browser, "heron") == ["heron", "heron"]
    for mark in browser.locator(".lines mark").all():
        own, side = mark.bounding_box(), mark.locator("xpath=..").bounding_box()
        assert own["x"] + own["width"] <= side["x"] + side["width"]
    assert sorted(search(browser, "her*s")) == ["herons"]
    assert search(browser, "heron’s") == ["heron's"]
    browser.select_option("[name=within]", "2")
    assert search(browser, "heron") == ["heron"]
    browser.click("[name=reset]")
    assert search(browser, "(unclosed [") == [] and "No line" in browser.inner_text(".pager")

    count_found = """phrases => phrases.map(phrase => {
        const box = Object.assign(document.querySelector("[name=search]"), { value: phrase });
        box.dispatchEvent(new Event("input", { bubbles: true }));
        return document.querySelectorAll(".lines li:has(b mark)").length;
    })"""
    for n in (1, 3):
        (table,) = sense_tagger.ngrams("odd", n=n, top=20).tables
        ngrams = [*table.before, *table.after]
        found = browser.evaluate(count_found, [each.text for each in ngrams])
        assert list(zip(ngrams, found, strict=True)) == [(each, each.count) for each in ngrams]
    count = browser.locator(".ngrams td.n a").first
    count.click()
    assert shown(browser) == int(count.inner_text()) and not faults


def test_back_brings_filters_and_lines_together_and_paper_names_them(browser):
    books = {"pg1": ("On Birds", "Ann Ash", "1801"), "pg2": ("On Proof", "Bo Birch", "1902")}
    rows = [
        dict(zip(("title", "author", "year"), books[doc], strict=True), doc=doc, text=text, sense=s)
        for doc, text, s in [
            *(("pg1", f"I saw heron {n}.", "eyes") for n in range(30)),
            ("pg1", "I see your point.", "understand"),
            ("pg2", "We see that it follows.", "understand"),
        ]
    ]
    import_rows("books", rows, word="see", origin="model-labelled")
    sense_tagger.report("books", by="doc")
    faults = open_page(browser)
    assert "pg1" not in browser.inner_text("main")
    assert browser.locator(".lines cite").first.inner_text() == "Ann Ash, 1801, On Birds"

    browser.select_option("[name=author]", label="Ann Ash")
    browser.click("[name=next]")
    browser.locator(".shares tr", has_text="On Proof").get_by_role("link").last.click()
    assert browser.locator(".lines cite").all_inner_texts() == ["Bo Birch, 1902, On Proof"]
    assert browser.input_value("[name=author]") == ""
    browser.go_back()
    assert "26 to 31 of 31" in browser.inner_text(".pager")

    browser.select_option("[name=sense]", label="understand")
    browser.fill("[name=search]", "point")
    browser.get_by_label("non-perceptual", exact=True).uncheck()
    Path("other.html").write_text("<p>Elsewhere")
    browser.goto(Path("other.html").resolve().as_uri())
    for come_back in (browser.go_back, browser.reload):
        come_back()
        assert browser.input_value("[name=search]") == "point" and shown(browser) == 1
        assert browser.locator("[name=author] :checked").inner_text() == "Ann Ash"
        assert not browser.get_by_label("non-perceptual", exact=True).is_checked()
    browser.emulate_media(media="print")
    assert not browser.locator("[name=author]").is_visible()
    assert browser.inner_text(".summary").startswith(
        "1 of 32 lines of ‘see’ in books. Search: “point”; Sense: understand; Author: Ann Ash."
    )
    browser.emulate_media(media="screen")

    canvas = browser.locator("canvas")
    canvas.press("ArrowRight")
    ring, pinned = browser.locator(".ring").bounding_box(), browser.inner_text(".picked .text")
    middle = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
    canvas.press("Escape")
    assert not browser.locator(".ring").count()
    browser.mouse.click(*middle)
    box = canvas.bounding_box()
    browser.mouse.move(box["x"] + box["width"] - 10, box["y"] + box["height"] / 2, steps=20)
    assert browser.inner_text(".picked .text") == pinned
    browser.get_by_role("link", name="Show it in the concordance").click()
    assert browser.inner_text(".sought").startswith(pinned)
    assert faults == [Path("other.html").resolve().as_uri()]
