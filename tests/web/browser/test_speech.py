"""Spoken calls."""

from playwright.sync_api import expect

LISTEN = """window.queue = [];
    speechSynthesis.speak = (words) => queue.push(words.text);
    speechSynthesis.cancel = () => { queue.length = 0 };"""


def test_calls_are_spoken_only_when_asked_for_and_an_undo_silences_them(served, screens):
    served.speed = 0
    served.start("tipsy-tower", "Red", "Blue")
    phone = screens(served.url, script=LISTEN)

    def spoken_after(move, **fields):
        expect(phone.call).to_have_text(served.move(move, **fields)["call"]["text"])
        return phone.page.evaluate("queue")

    assert spoken_after("roll", face="blue") == []
    phone.tap("Voice")
    assert spoken_after("placed") == ["Red placed a pawn. Blue, roll."]
    assert spoken_after("undo") == ["Taken back: Red placed a pawn. Red, stand a pawn on the blue ring."]


def test_the_result_is_spoken_once(served, screens):
    served.speed = 0
    served.start("teeter-tower", "Red")
    phone = screens(served.url, script=LISTEN)
    phone.tap("Voice")

    for move, piece in (("placed", "tile"), ("placed", "die"), ("fell", "die")):
        phone.catch_up(served.move(move, piece=piece))

    assert phone.page.evaluate("queue") == [
        "A die fell. The game is lost. Clear the table before the next game."
    ]


def test_the_first_game_of_all_is_announced(served, screens):
    tv = screens(served.url, script=LISTEN)
    tv.tap("Voice")

    tv.catch_up(served.start("tipsy-tower", "Red", "Blue"))

    assert tv.page.evaluate("queue") == ["Tipsy Tower. Red begins. Red, roll."]
