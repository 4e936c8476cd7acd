"""What a user does and sees."""

import csv
import io

from playwright.sync_api import expect

SECONDS = 60
WIDE, PHONE = {"width": 1240, "height": 800}, {"width": 360, "height": 700}
# A canvas keeps no text, so this notes each label of a chart and whether all of it is on the canvas.
_PAINTED_TEXTS = """{
  const paint = CanvasRenderingContext2D.prototype.fillText;
  window.painted = [];
  CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
    const box = this.measureText(text);
    const isWhole = x - box.actualBoundingBoxLeft >= 0 && x + box.actualBoundingBoxRight <= this.canvas.width;
    painted.push({ text, isWhole });
    paint.call(this, text, x, y);
  };
}"""
_STRETCHES = """(canvas, name) => {
  const hex = getComputedStyle(canvas).getPropertyValue(name).slice(1).match(/../g).map((part) => parseInt(part, 16));
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const columns = Array(width).fill(" ");
  for (let at = 0; at < data.length; at += 4) {
    const isLine = data[at + 3] > 200 && hex.every((part, n) => Math.abs(data[at + n] - part) < 6);
    if (isLine) columns[(at / 4) % width] = "x";
  }
  return [...columns.join("").matchAll(/x+/g)].map((run) => [run.index / width, (run.index + run[0].length) / width]);
}"""


class Profile:
    """A browser's storage and tabs. It notes each error of a script, and whatever the security policy stops."""

    def __init__(self, browser):
        self._troubles = troubles = []
        self.context = browser.new_context(locale="en-GB", timezone_id="Europe/Madrid", viewport=WIDE)
        self.context.set_default_timeout(SECONDS * 1000)
        self.context.add_init_script(_PAINTED_TEXTS)
        self.context.on("weberror", lambda error: troubles.append(error.error.stack))
        self.context.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))

    def tidy(self, keep=()):
        """Leaves these tabs idle and as new, and fails if there was trouble."""
        for page in self.context.pages:
            if page not in keep:
                page.close()
                continue
            page.unroute_all()
            page.set_viewport_size(WIDE)
            page.emulate_media(color_scheme="light")
            page.evaluate("location.hash = '#/nowhere'")
            page.locator(".message button, dialog button:first-child").evaluate_all(
                "(all) => all.map((x) => x.click())"
            )
        troubles, self._troubles[:] = [*self._troubles], []
        assert troubles == []

    def close(self):
        self.context.close()


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page


def go(page, api, route):
    """Returns once the page has what it first asked for."""
    page.goto(f"{api.url}#/{route}")
    page.evaluate("dispatchEvent(new HashChangeEvent('hashchange'))")  # the browser's own may still be on its way
    return settled(page)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def follow(within, name):
    within.get_by_role("link", name=name, exact=True).click()


def fill(page, values):
    for label, value in values.items():
        page.get_by_label(label, exact=True).fill(value)


def sign_in(page, token):
    fill(page, {"Token": token})
    press(page, "Sign in")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page


def rows(page, card=None):
    return (page.get_by_role("region", name=card) if card else page).locator("tbody tr")


def names(page, card=None):
    return rows(page, card).locator("td:first-child > a")


def tile(page, label):
    return page.locator(".tile", has=page.get_by_text(label, exact=True)).locator("> strong")


def badges(page):
    return page.locator(".heading .badge")


def download(page, within, kind):
    with page.expect_download() as started:
        press(within, f"Download as {kind}")
    assert started.value.suggested_filename.endswith(f".{kind.lower()}")
    return started.value.path().read_bytes()


def downloaded_rows(page, within=None):
    return list(csv.DictReader(io.StringIO(download(page, within or page, "CSV").decode("utf-8-sig"))))


def stretches(page, chart=0, colour="--accent"):
    """Where a chart's line is drawn, from and to which share of its width."""
    return settled(page).locator("canvas").nth(chart).evaluate(_STRETCHES, colour)


def as_file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
