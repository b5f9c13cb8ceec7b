"""Spoken calls."""

LISTEN = """window.queue = [];
    speechSynthesis.speak = (words) => queue.push(words.text);
    speechSynthesis.cancel = () => { queue.length = 0 };"""


def test_the_page_says_the_rigs_own_lines_once_asked_to_even_if_the_rig_is_muted(served, screens):
    served.speed = 0
    tv = screens(served.url, script=LISTEN)
    tv.catch_up(served.start("tipsy-tower", "Red", "Blue"))
    assert tv.page.evaluate("queue") == []
    tv.tap("Voice")

    tv.catch_up(served.move("roll", face="blue"))
    assert tv.page.evaluate("queue") == [served.harness.said[-1]]

    served.post("/api/settings", {"table": {"sound": False}})
    tv.catch_up(served.move("undo"))
    assert tv.page.evaluate("queue") == ["Taken back: Red rolled blue. Red, roll."]
