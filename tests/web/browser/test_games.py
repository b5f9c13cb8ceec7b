"""Games at the virtual table, through a real browser. An `amend` skips their long middles."""

from playwright.sync_api import expect

from tests.web.browser.screen import act, pawn_on


def skip_to(served, screen, **counts):
    served.move("amend", **counts)
    screen.catch_up(served.post("/api/matches").json)


def test_tipsy_tower_is_won_and_a_win_that_was_taken_back_is_called_again(served, screens):
    phone = screens(served.url)
    phone.set_up("Tipsy Tower", "Red", "Blue")
    phone.page.get_by_label("Pawns you have").fill("2")
    phone.start()
    expect(phone.page.get_by_text("cannot see which ring")).to_be_visible()

    pawn_on(served, phone)

    expect(phone.headline).to_have_text("Red wins!")
    expect(phone.headline).to_be_in_viewport()
    assert served.state["call"]["source"] == "referee"
    score = served.state["recap"]["steadiness"]["Red"]
    expect(phone.page.get_by_label("Recap")).to_contain_text(f"{score} out of 100")
    phone.tap("Undo")
    phone.tap("It stands")
    expect(phone.headline).to_have_text("Red wins!")
    phone.go("History")
    expect(phone.page.locator(".bars li").first).to_have_text("Red1 of 1")
    expect(phone.page.get_by_text(f"Best {score}")).to_be_visible()
    phone.go("Play")
    phone.tap("Rematch")
    expect(phone.headline).to_have_text("Blue")
    expect(phone.page.locator(".series")).to_have_text("Series, 1 played: Red 1")


def test_teeter_tower_is_played_to_its_capstone_and_a_lifted_die_goes_back(served, screens):
    phone = screens(served.url)
    phone.set_up("Teeter Tower", "Red", "Blue", variants=["Normal"])
    expect(phone.page.locator(".steps").first).to_contain_text("Pick 3 of the 12 tiles")
    phone.start()
    buttons = phone.page.locator(".actions button")

    act(served, phone, "Place a tile gently")
    expect(buttons).to_have_text(["Does it fit?"])
    act(served, phone, "Place a die gently")
    expect(buttons).to_have_text(["Pass the bag", "Does it fit?"])
    expect(phone.prompt).not_to_contain_text("Roll")
    act(served, phone, "Pass the bag")
    expect(phone.headline).to_have_text("Blue")
    phone.tap("Lift")
    served.until(lambda: served.state["mismatch"])
    phone.tap("Place a die gently")
    served.until(lambda: not served.state["mismatch"])
    expect(phone.button("Place a tile gently")).to_be_visible()
    assert list(served.state["stack"]) == [1]
    skip_to(served, phone, stack=[1] * 12, bag=30, turn="Blue")
    act(served, phone, "Place a capstone tile gently")
    act(served, phone, "Place a capstone die gently")

    expect(phone.headline).to_have_text("Everyone wins!")
    expect(phone.page.locator(".tally")).to_contain_text("30 dice in the bag")


def test_tower_of_power_with_own_dice_names_nobody_until_the_beer(served, screens):
    phone = screens(served.url)
    phone.set_up("Tower of Power", "Red", "Blue", variants=["Soft drinks"])
    expect(phone.page.locator(".steps").first).to_contain_text("Nobody has to drink")
    phone.start()

    act(served, phone, "Place a level gently")
    expect(phone.headline).to_have_text("Build it up")
    expect(phone.page.locator(".seat[aria-current=true]")).to_have_count(0)
    served.move("amend", levels=1, round=2)
    phone.tap("Lift")
    phone.tap(phone.page.locator(".actions button", has_text="Blue"))
    act(served, phone, "Start the race")
    phone.tap("Finished: Blue")

    expect(phone.headline).to_have_text("Red loses")
    expect(phone.prompt).to_have_text("Clear the table before the next game.")
    assert served.state["options"] == {"soft": True, "die": "box"}


def test_racers_roll_on_their_own_phones(served, screens):
    served.reach_race("Red", "Blue", "Green")
    assert served.state["drinker"] == "Blue"
    phones = {name: screens(served.url) for name in ("Red", "Green")}
    for name, phone in phones.items():
        phone.page.get_by_label("Whose phone is this?").select_option(name)
    act(served, phones["Red"], "Start the race")

    for name in phones:
        with phones[name].page.expect_response("**/api/moves") as rolled:
            phones[name].tap(phones[name].page.locator(".mine button"))
        state = rolled.value.json()
        assert state["call"]["text"].startswith(name)
        for phone in phones.values():
            lane = phone.page.locator(".track li", has_text=name)
            expect(lane.locator("circle")).to_have_count(state["face"])
    for name in served.state["rolling"]:
        served.move("roll", player=name, face=6)

    for phone in phones.values():
        expect(phone.headline).to_have_text("Blue loses")
        expect(phone.page.locator(".track li")).to_have_text(["RedSafe", "BlueLost", "GreenSafe"])


def test_a_question_a_mismatch_and_a_pause_are_settled_on_the_page(served, screens):
    served.start("teeter-tower", "Red", "Blue")
    phone = screens(served.url)
    phone.tap("Pause")
    expect(phone.page.locator(".paused")).to_be_visible()
    expect(phone.prompt).to_have_text("Paused. Move or tidy what you like.")
    phone.tap("Carry on")
    served.until(lambda: not served.state["paused"])
    act(served, phone, "Place a tile gently")
    act(served, phone, "Place a die gently")
    served.act("place", piece="die", grams=60)
    phone.tap("Keep the table as it is")
    served.until(lambda: not served.state["mismatch"])
    act(served, phone, "Place a die gently")

    phone.tap("Mischief…")
    phone.tap("Drop a piece on the plate")

    expect(phone.prompt).to_contain_text("Did a die fall?")
    expect(phone.page.locator(".floor .lying > *")).to_have_count(1)
    phone.tap("Yes")
    expect(phone.headline).to_have_text("The tower wins")


def test_a_piece_goes_where_the_tower_is_tapped(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    phone = screens(served.url)
    served.move("roll", face="green")
    expect(phone.prompt).to_have_text("Stand a pawn on the green ring.")

    phone.page.locator(".floor .scene").click(position={"x": 105, "y": 150})

    expect(phone.headline).to_have_text("Blue")
    [pawn] = served.get("/api/mock").json["table"]["pieces"]
    assert (pawn["ring"], pawn["x"] < -0.5) == ("green", True)
    phone.page.wait_for_function(
        "() => parseFloat(document.querySelector('.floor .tower').style.getPropertyValue('--angle')) < -1"
    )


def test_a_bot_takes_a_seat(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    phone = screens(served.url)
    phone.tap("Bots…")

    phone.tap(phone.page.get_by_role("checkbox", name="Red"))

    expect(phone.headline).to_have_text("Blue")
    assert served.get("/api/mock").json["bots"] == ["Red"]


def test_with_the_scale_broken_the_game_goes_on_by_hand(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    served.move("roll")
    phone = screens(served.url)
    phone.tap("Mischief…")
    phone.page.get_by_label("Break something").select_option("scale-missing")
    phone.tap("Inject the fault")

    phone.tap("Pawn placed")

    expect(phone.headline).to_have_text("Blue")
    phone.tap(phone.page.get_by_role("link", name="The scale is not working"))
    expect(phone.page.locator(".part.bad")).to_contain_text("ScaleNot working")
    phone.go("Play")
    phone.tap("Repair scale-missing")
    expect(phone.page.locator(".warnings")).to_be_empty()


def test_the_recap_breaks_no_name_on_a_phone(served, screens):
    served.start("tipsy-tower", "Bartholomew", "Christopher", pawns=4)
    phone = screens(served.url)
    for _ in range(2):
        pawn_on(served, phone)
    served.sensed("knock", count=2)
    pawn_on(served, phone)

    names = phone.page.locator(".recap dd bdi")
    expect(names).to_have_count(2)
    lines = "(name) => name.offsetHeight / parseFloat(getComputedStyle(name).fontSize)"
    assert max(name.evaluate(lines) for name in names.all()) < 2
