"""A phone or a TV that shows the page."""

from playwright.sync_api import expect

PHONE = {"width": 360, "height": 740}
TV = {"width": 1920, "height": 1080}
CHROMIUM_ARGS = [
    *(f"--disable-{what}" for what in ("gpu", "quic", "background-networking", "component-update", "sync")),
    # Each window would load these pages of the browser's own, which cost more than ours.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,RenderDocument,BackForwardCache",
    # A page is some eighty requests, and each is cheaper within one process.
    "--enable-features=NetworkServiceInProcess2",
    "--in-process-gpu",
]

# What shows only for a moment is noted as it comes, so that a slow machine cannot miss it.
WATCH = """async () => {
    window.live = (await import("/static/live.js")).now;
    window.effects = [];
    const [banner, inset] = [".effect", ".inset"].map((name) => document.querySelector(name));
    const note = (element) => () =>
        element.hidden || !element.textContent || effects.push(element.textContent);
    new MutationObserver(note(banner)).observe(banner, { childList: true });
    new MutationObserver(note(inset)).observe(inset, { attributeFilter: ["hidden"] });
    // The page stops a click on a deaf control at the window, so only those that it hears get this far.
    window.tapsHeard = 0;
    const count = ({ target }) => (tapsHeard += Boolean(target.closest("button, a, input")));
    document.addEventListener("click", count, true);
}"""
# Each new control sleeps for half a second, while the table is simulated and the page painted.
SHORTEN_TAP_GUARD = """async () => {
    const { NOTICE_MS, DRUMMING_MS } = await import("/static/tap-guard.js");
    const real = setTimeout;
    window.setTimeout = (then, ms) => real(then, [NOTICE_MS, DRUMMING_MS].includes(ms) ? ms / 20 : ms);
}"""
MOST_TAPS = 5

expect.set_options(timeout=30_000)


class Screen:
    def __init__(self, page, url, view="#play"):
        """With no `view`, the page chooses one."""
        self.page = page
        self.errors = []
        self._forgiven = []
        self._listeners = []
        # A request to another site is among these errors, since the content policy blocks it.
        self._listen("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self._listen("pageerror", lambda error: self.errors.append(error.stack))
        page.goto(url + view)
        expect(page.locator("body")).to_have_attribute("data-link", "live")
        page.evaluate(WATCH)
        page.wait_for_function("() => live.health", polling=20)  # The last of what lays the page out.
        self.headline = page.locator(".turn h1")
        self.prompt = page.locator(".turn .prompt")
        self.call = page.locator(".call span")
        self.piles = page.locator(".pile")

    def _listen(self, event, listener):
        self.page.on(event, listener)
        self._listeners.append((event, listener))

    def wipe(self):
        """Leaves the tab with nothing but its cache."""
        for event, listener in self._listeners:
            self.page.remove_listener(event, listener)
        self.page.unroute_all()
        self.page.evaluate("localStorage.clear()")
        self.page.goto("about:blank")
        self.page.context.clear_cookies()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def tap(self, control):
        """A button by its name, or any control by its locator."""
        self.until_heard((self.button(control) if isinstance(control, str) else control).click)

    def enter(self, field, button):
        """Presses Enter in a field, for which the page clicks that button."""

        def gesture():
            expect(self.button(button)).to_be_enabled()
            field.press("Enter")

        self.until_heard(gesture)

    def until_heard(self, gesture):
        """A control can go deaf while the finger is on its way to it. Then a player looks, and taps anew."""
        before = self.page.evaluate("tapsHeard")
        for _ in range(MOST_TAPS):
            gesture()
            if self.page.evaluate("tapsHeard") > before:
                return
        raise AssertionError("The page does not hear that control, though it shows it as ready.")

    def catch_up(self, state):
        """Until the page has that state, a tap is aimed at what went before."""
        self.page.wait_for_function("(moves) => live.state?.moves >= moves", arg=state["moves"], polling=20)

    def orders(self):
        """A list that gains the body of each POST from now on."""
        sent = []
        self._listen(
            "request", lambda request: request.method == "POST" and sent.append(request.post_data_json)
        )
        return sent

    def has_shown(self, text):
        self.page.wait_for_function("(text) => effects.some((seen) => seen.includes(text))", arg=text)

    def go(self, tab):
        self.tap(self.page.get_by_role("link", name=tab, exact=True))

    def set_up(self, title, *names, variants=()):
        self.tap(self.page.get_by_role("radio", name=title))
        for variant in variants:
            self.tap(self.page.get_by_role("radio", name=variant, exact=True))
        for seat, name in enumerate(names, start=1):
            if seat > 2:
                self.tap("Add a player")
            self.page.get_by_role("textbox", name=f"Player {seat}", exact=True).fill(name)
        self.page.get_by_label("Who begins").select_option(index=1)

    def start(self):
        self.tap("Start the game")
        expect(self.call).to_contain_text("begins")

    def forgive(self, *causes):
        """The browser itself logs each request that fails, however well the page copes."""
        self._forgiven += causes

    @property
    def faults(self):
        return [error for error in self.errors if not any(cause in error for cause in self._forgiven)]


def middle(control):
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def act(served, screen, button):
    """Taps a button of the virtual table, and waits for the call that the rig makes of it."""
    moves = served.state["moves"]
    screen.tap(button)
    served.until(lambda: served.state["moves"] > moves)
    screen.catch_up(served.state)


def pawn_on(served, screen):
    act(served, screen, "Press Roll")
    act(served, screen, "Place a pawn gently")
