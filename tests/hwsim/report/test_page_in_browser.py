import shutil

import pytest
from playwright.sync_api import sync_playwright

from hwsim.report import write_report
from software_ref.model_file import save_model
from software_ref.text.names import visible
from tests.awkward_names import AWKWARD_NAMES, network_of, spectra_of

NAMES = [AWKWARD_NAMES[k] for k in (3, 9, 15, 16, 18)]
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# The lowest contrast of any text against the page, and the smallest type in pixels.
LEGIBILITY = """() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).reduce(
    (sum, part, k) => sum + [0.2126, 0.7152, 0.0722][k] * (part / 255) ** 2.2, 0.05);
  const paper = light(getComputedStyle(document.body).backgroundColor);
  const shown = [...document.querySelectorAll("p, a, td, code, figcaption, .badge, svg text")]
    .filter(each => each.checkVisibility() && each.style.fill != "rgb(255, 255, 255)");
  const ratios = shown.map(each => {
    const ink = light(getComputedStyle(each)[each.ownerSVGElement ? "fill" : "color"]);
    return Math.max(ink / paper, paper / ink);
  });
  const sizes = shown.map(each =>
    parseFloat(getComputedStyle(each).fontSize) * (each.ownerSVGElement?.getScreenCTM().a ?? 1));
  return {paper, contrast: Math.min(...ratios), size: Math.min(...sizes)};
}"""


@pytest.fixture
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def test_the_page_on_a_desk_a_phone_and_paper(browser, tmp_path):
    model, path = tmp_path / "<img src=x onerror=alert(1)>.json", tmp_path / "page.html"
    save_model(network_of(NAMES), model)
    write_report(model, spectra_of(NAMES), path, skip="verification,proof,analog")
    # Without its policy the page must still load nothing and run nothing.
    page = browser.new_context(bypass_csp=True, offline=True).new_page()
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: complaints.append(what))
    page.goto(path.as_uri())

    assert (requests, complaints) == ([path.as_uri()], [])
    assert page.locator("script, img, iframe").count() == 0
    assert page.locator("h1").inner_text() == model.stem
    rows = page.locator("#scores table").last.locator("tbody th").all_inner_texts()
    assert rows == [visible(name) for name in NAMES]
    assert "鳥の声" in page.locator("#scores svg text").all_text_contents()
    assert any(r"$\frac$" in text for text in page.locator("#scores svg text").all_text_contents())
    assert "Hz" not in page.locator("#formulas").text_content()
    assert page.locator("#proof .badge").inner_text() == "not run"
    assert page.locator("#synthesis .badge").inner_text() == "passed"
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(each => each.id)")
    links = page.evaluate(
        "[...document.querySelectorAll('a, use')].map(e => e.getAttribute('href'))"
    )
    assert len(set(ids)) == len(ids)
    assert {link.removeprefix("#") for link in links} <= set(ids)

    page.get_by_text("The numbers").click()
    assert page.get_by_role("columnheader", name="under gain").is_visible()

    for width, scheme, medium in [
        (1200, "light", "screen"),
        (360, "dark", "screen"),
        (718, "dark", "print"),
    ]:
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=medium, color_scheme=scheme)
        seen = page.evaluate(LEGIBILITY)
        assert (seen["paper"] < 0.5) == (scheme == "dark" and medium == "screen")
        assert seen["contrast"] >= 4.5
        assert seen["size"] >= 8.5
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    clipped = "[...document.querySelectorAll('.scroll')].some(e => e.scrollWidth > e.clientWidth)"
    assert not page.evaluate(clipped)
