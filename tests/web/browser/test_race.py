"""Tower of Power's race, in which everyone taps at once and as fast as they can."""

import time

import pytest
from playwright.sync_api import expect

from tests.web.browser.screen import TV, middle

PLAYERS = ("Red", "Blue", "Green", "Yellow")


@pytest.fixture
def racing(served):
    served.reach_race(*PLAYERS)
    assert served.move("drinking")["rolling"] == ["Red", "Green", "Yellow"]
    return served


def test_fingers_that_drum_through_the_question_and_the_end_only_ever_roll(served, screens):
    served.reach_race(*PLAYERS[:3])  # By hand, so the scale has to ask about a cup that it never weighed.
    served.move("tare")
    phones = {name: screens(served.url, touch=True, full_guard=True) for name in ("Red", "Green")}
    for name, phone in phones.items():
        phone.page.get_by_label("Whose phone is this?").select_option(name)
        # A finger that drums on a sleeping button never wakes it.
        expect(phone.button(f"Roll: {name}")).to_have_attribute("aria-disabled", "false")
    spots = {name: middle(phone.button(f"Roll: {name}")) for name, phone in phones.items()}
    sent = {name: phone.orders() for name, phone in phones.items()}

    def drum(beats, until=lambda: False):
        for _ in range(beats):
            next_beat = time.monotonic() + 1 / 4
            for name, phone in phones.items():
                phone.page.touchscreen.tap(*spots[name])
            time.sleep(max(0, next_beat - time.monotonic()))
            if until():
                return

    drum(2)
    served.move("drinking")
    served.act("put-back")
    drum(200, until=lambda: len(served.state["rolling"]) < 2 and served.state["question"])
    [last] = served.state["rolling"]
    drum(4)
    for phone in phones.values():
        expect(phone.prompt).to_contain_text("Has Blue finished?")
    served.post("/api/answers", {"question": served.state["question"]["id"], "choice": 0})
    drum(8)

    assert (served.state["losers"], served.state["call"]["kind"]) == ((last,), "finished")
    for name, phone in phones.items():
        expect(phone.headline).to_have_text(f"{last} loses")
        expect(phone.headline).to_be_in_viewport(ratio=1)
        assert {(order["move"], order["player"]) for order in sent[name]} == {("roll", name)}
        phone.forgive("409")  # A roll may cross with the six that leaves its racer last.


def test_racers_who_share_a_screen_do_not_hold_each_other_up(racing, screens):
    tablet = screens(racing.url)
    sent, moves = tablet.orders(), racing.state["moves"]
    for name in ("Red", "Green"):
        expect(tablet.button(f"Roll: {name}")).to_be_enabled()

    tablet.page.locator(".everyone button").evaluate_all(
        "([red, blue, green]) => [red, green, red].forEach((button) => button.click())"
    )

    tablet.catch_up({"moves": moves + 2})
    expect(tablet.button("Roll: Yellow")).to_be_enabled()
    assert sorted(order["player"] for order in sent) == ["Green", "Red"]


def test_a_press_counts_though_another_racer_rolls_during_it(racing, screens):
    tv = screens(racing.url, TV)
    expect(tv.button("Roll: Red")).to_be_enabled()
    tv.button("Roll: Red").hover()

    tv.page.mouse.down()
    tv.catch_up(racing.move("roll", player="Green", face=2))
    with tv.page.expect_request("**/api/moves") as sent:
        tv.page.mouse.up()

    assert sent.value.post_data_json == {"move": "roll", "player": "Red"}


@pytest.mark.parametrize("holder", ["Red", "Everyone's"])
def test_after_a_six_the_enter_key_neither_skips_the_race_nor_rolls_for_another(racing, screens, holder):
    laptop = screens(racing.url)
    laptop.page.get_by_label("Whose phone is this?").select_option(holder)
    laptop.button("Roll: Red").focus()

    laptop.catch_up(racing.move("roll", player="Red", face=6))

    expect(laptop.button("Safe: Red")).to_be_disabled()
    expect(laptop.page.locator("button:enabled:focus")).to_have_count(0)
    expect(laptop.headline).to_have_text("You are safe" if holder == "Red" else "Roll a six!")


def test_a_newcomer_watches_and_a_mistaken_finish_is_taken_back_by_itself(racing, screens):
    racing.speed = 0
    racing.move("join", player="Pink")
    phone = screens(racing.url)
    expect(phone.button("Watching: Pink")).to_be_disabled()
    expect(phone.page.locator(".track .name")).to_have_text(list(PLAYERS))

    phone.tap("Finished: Blue")
    racing.until(lambda: racing.state["finished"])
    racing.move("roll", player="Red", face=6)
    phone.tap("Take back: Blue has finished.")

    expect(phone.button("Finished: Blue")).to_be_enabled()
    assert racing.state["rolling"] == ("Green", "Yellow")


def test_skipping_the_race_takes_a_second_thought(racing, screens):
    phone = screens(racing.url)

    phone.tap("Skip the race")
    phone.tap("No, race on")
    assert racing.state["phase"] == "race"
    phone.tap("Skip the race")
    racing.move("roll", player="Red", face=1)
    phone.tap("Yes, skip it")

    expect(phone.headline).to_have_text("Everyone wins!")
    expect(phone.page.get_by_role("dialog")).to_be_hidden()


def test_a_racers_die_does_not_show_the_last_races_roll(racing, screens):
    phone = screens(racing.url)
    phone.page.get_by_label("Whose phone is this?").select_option("Red")
    die = phone.page.locator(".mine .die")
    phone.tap(phone.page.locator(".mine button"))
    expect(die).not_to_have_accessible_name("The die shows nothing yet")

    racing.reach_race(*PLAYERS)
    phone.catch_up(racing.move("drinking"))

    expect(die).to_have_accessible_name("The die shows nothing yet")
