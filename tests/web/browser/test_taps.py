"""Taps that come twice or cross make one move, and none lands on what has just come under the finger."""

from playwright.sync_api import expect

from tests.web.browser.screen import act, middle


def test_a_double_tap_makes_one_move(served, screens):
    served.start("tower-of-power", "Red", "Blue")
    for _ in range(3):
        served.move("roll", face=1)
    phone = screens(served.url, full_guard=True)
    sent = phone.orders()
    expect(phone.button("Undo")).to_be_enabled()

    # The second tap comes at the worst time: as the first one's move appears.
    phone.button("Undo").evaluate("""(undo) => new Promise((done) => {
        const again = new MutationObserver(() => setTimeout(() => done(undo.click()), 50));
        again.observe(document.querySelector(".call"), { childList: true });
        undo.click();
    })""")

    expect(phone.button("Undo")).to_be_enabled()
    assert (len(sent), served.state["moves"]) == (1, 5)


def test_two_phones_at_once_make_one_move(served, screens):
    served.start("tower-of-power", "Red", "Blue")
    served.move("roll", face=1)
    quick, slow = screens(served.url), screens(served.url)
    on_the_way = []
    slow.page.route("**/api/moves", lambda route: on_the_way.append(route))
    with slow.page.expect_request("**/api/moves"):
        slow.tap("Roll")

    act(served, quick, "Roll")
    on_the_way.pop().continue_()

    expect(slow.page.get_by_role("alert")).not_to_be_empty()
    assert served.state["moves"] == 3
    slow.forgive("409")


def test_a_double_tap_on_by_hand_calls_nothing_and_leaves_it_open(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    phone = screens(served.url, full_guard=True)
    sent = phone.orders()
    expect(phone.button("By hand")).to_be_enabled()

    # The second tap lands on whatever has opened under the finger: a call, or the backdrop.
    phone.button("By hand").evaluate("""(button) => {
        button.click();
        for (const under of document.querySelectorAll("dialog[open] .order, dialog[open]"))
            under.dispatchEvent(new MouseEvent("click", { detail: 2 }));
    }""")

    expect(phone.page.get_by_role("dialog").get_by_role("button", name="Roll")).to_be_enabled()
    assert sent == []


def test_by_hand_closes_when_the_sensors_make_the_call(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    served.move("roll")
    phone = screens(served.url)
    phone.tap("By hand")
    expect(phone.button("Pawn placed")).to_be_visible()

    served.sensed("place")

    expect(phone.page.get_by_role("dialog")).to_be_hidden()


# Plain markup, which knows nothing of the page's defences.
FIXTURE = """() => {
    window.heard = [];
    window.make = (tag, label) => Object.assign(document.createElement(tag), {
        textContent: label, className: "button", href: "#play",
        onclick: (tap) => heard.push(tap.target.textContent),
    });
    window.box?.remove();
    window.box = Object.assign(document.createElement("div"), { id: "box", className: "stack" });
    box.append(make("button", "Mine"), make("button", "Other"));
    document.body.prepend(box);
}"""


CHANGES = {
    'box.firstChild.replaceWith(make("a", "Other"))': ["Other"],
    'box.firstChild.textContent = "Other"': ["Other"],
    'box.firstChild.replaceWith(make("input", "Other"))': ["Other"],
    "box.firstChild.remove()": ["Other"],
    'box.firstChild.replaceWith(make("button", "Mine"))': ["Mine"] * 7,
}


def test_a_drumming_finger_must_pause_before_anything_new_hears_it(served, screens):
    served.speed = 0
    phone = screens(served.url, script="", full_guard=True)  # Its clock stays replaced.
    page = phone.page
    page.clock.install(time=0)
    page.clock.pause_at(3600)

    for change, heard in CHANGES.items():
        page.evaluate(FIXTURE)
        page.clock.run_for(1000)
        spot = middle(phone.button("Mine"))
        page.mouse.click(*spot)
        assert page.evaluate("heard.splice(0)") == ["Mine"]
        page.evaluate(f"() => {{ {change} }}")
        for _ in range(6):
            page.clock.run_for(250)
            page.mouse.click(*spot)
        expect(page.locator("input:focus")).to_have_count(0)
        page.clock.run_for(1000)
        page.mouse.click(*spot)

        assert page.evaluate("heard") == heard, change
