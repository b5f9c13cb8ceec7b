from towerkeeper.referee.commands import Answer
from towerkeeper.store.history import load_history


def test_history_counts_each_question_once_whatever_its_answer(table, tmp_path, towerkeeper):
    table.start("tipsy-tower", "Red", "Blue")
    table.press("roll")
    table.do("place", grams=2.85)
    table.restart()
    table.wait(3)
    table.order(Answer(table.view.question.id, 0))
    table.restart()
    table.wait(3)
    table.press("roll")
    table.do("place", grams=2.85)
    table.order(Answer(table.view.question.id, 1))
    table.start("tipsy-tower", "Red", "Blue")

    history = load_history(tmp_path)
    assert (history.questions, [game.questions for game in history.recent]) == (2, [0, 2])
    assert "Questions  2" in towerkeeper("history", "--state", tmp_path).out
