from towerkeeper.referee.commands import Answer, Pause, Resume
from towerkeeper.store.history import load_history


def place_unseen(table):
    table.press("roll")
    table.order(Pause())
    table.do("place")
    table.order(Resume())
    table.wait(2)


def test_history_counts_each_question_once_whatever_its_answer(table, tmp_path, towerkeeper):
    table.start("tipsy-tower", "Red", "Blue")
    place_unseen(table)
    table.restart()
    table.wait(3)
    table.order(Answer(table.view.question.id, 0))
    table.restart()
    table.wait(3)
    place_unseen(table)
    table.order(Answer(table.view.question.id, 1))
    table.start("tipsy-tower", "Red", "Blue")

    history = load_history(tmp_path)
    assert (history.questions, [game.questions for game in history.recent]) == (2, [0, 2])
    assert "Questions  2" in towerkeeper("history", "--state", tmp_path).out
