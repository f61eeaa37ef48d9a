"""Open one of our offline pages in a browser, and watch what it does."""

from contextlib import contextmanager

MARKUP = "</script><img src=x onerror=alert(1)><!--"

# The visible texts whose contrast with what is behind them is under 4.5, as WCAG measures it.
FAINT_TEXTS = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const measure = (...layers) => {
    for (const colour of layers) (canvas.fillStyle = colour), canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) => (node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : []);
  const hasText = (node) => node.checkVisibility() && [...node.childNodes].some((child) => child.data?.trim());
  return [...document.querySelectorAll("body *")].filter(hasText).filter((node) => {
    const ratio = measure(getComputedStyle(node).color) / measure(...behind(node));
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map((node) => node.outerHTML);
}"""


@contextmanager
def open_page(browser, path):
    """The page must make no request, and give no error, warning or dialog."""
    page, troubles, requests = browser.new_page(), [], set()
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happening: troubles.append(happening))
    page.on("request", lambda request: requests.add(request.url))
    page.goto(path.as_uri())
    yield page
    assert (troubles, {url for url in requests if not url.startswith(("data:", "blob:"))}) == ([], {path.as_uri()})
    assert page.locator("img").count() == 0
    page.close()


def open_sections(page):
    """Open every section, and wait until its cards are drawn."""
    page.evaluate("document.querySelectorAll('details').forEach(section => section.open = true)")
    page.wait_for_selector("[data-cards]:empty", state="detached")


def check_readable(page):
    """Text has enough contrast in both colour schemes, and a phone need not scroll sideways."""
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert not (faint := page.evaluate(FAINT_TEXTS)), (scheme, faint)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
