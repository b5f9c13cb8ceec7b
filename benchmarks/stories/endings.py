"""Honest play from any point to the end of a game. Each ending returns the rulebook's winners and losers."""

from towerkeeper.games.teeter_tower.rules import Pass
from towerkeeper.games.tower_of_power.rules import Drinking, Finished, Raced, Rebuilt
from towerkeeper.referee.commands import Play, TakeBack
from towerkeeper.rules import Join, Roll


def tipsy(story):
    """With no more falls, the pile that runs out first wins."""
    state = story.state
    seats = sorted(state.players, key=lambda name: name != state.turn)
    winner = min(seats, key=state.piles.get)
    while story.state.phase in ("roll", "place"):
        story.honest_move()
    return {winner}, set(seats) - {winner}


def teeter(story):
    """With one die on each further tile, they win if the bag lasts."""
    state, players = story.state, set(story.state.present)
    wins = state.bag >= state.tiles_goal - sum(map(bool, state.stack))
    while story.state.phase not in ("settle", "over"):
        if story.state.on_tile:
            story.command(Play(Pass()))
        else:
            story.honest_move()
    story.tally["capstones"] += wins
    return (players, set()) if wins else (set(), players)


def power(story):
    rng = story.rng
    while story.state.round < 3:
        if story.state.levels % 2 and story.state.levels > 1 and rng.random() < 0.1:
            _spill(story)
        story.honest_move()
    for name in ("Green", "Gold"):
        story.command(Play(Join(player=name)))
    players = set(story.state.players)
    if stood_back := rng.random() < 0.4:
        story.settle("put-back", left=1.0)
    story.command(Play(Drinking()))
    if stood_back:
        story.settle("lift")
    if rng.random() < 0.3:
        story.command(Play(Join(player="Late")))
    order = rng.sample(sorted(players), len(players))
    _race(story, order)
    return set(order[:-1]), {order[-1]}


def _race(story, order):
    """In this order they finish the drink, or have their sixes. The last of them loses."""
    rng, drinker, loser = story.rng, story.state.drinker, order[-1]
    story.tally["races"] += 1
    if mistap := order[0] != drinker and rng.random() < 0.3:
        story.command(Play(Finished()))
    on_phones = mistap or story.state.options.die != "box" or rng.random() < 0.5
    for name in order[:-1]:
        if name == drinker:
            story.settle("put-back", left=0.15)
        elif on_phones:
            story.command(Play(Roll(face=6, player=name)))
        if mistap:
            mistap = story.command(TakeBack(earlier=True))
    if not on_phones:
        story.press("roll")  # The last hand is up.
        if question := story.table.view.question:
            story.choose(question, lambda verdict: verdict.moves == (Raced(loser=loser),))


def _spill(story):
    """The top cup falls, and is refilled a little fuller or emptier."""
    story.tally["rebuilds"] += 1
    grams = story.table.top_grams
    story.settle("knock")
    if story.state.phase != "rebuild":  # The sensors took it for a lift, and players say otherwise.
        story.call_the_fall()
    story.settle("place", piece="cup", grams=grams + story.rng.choice((25, 0, -12)))
    if story.state.phase == "rebuild":
        story.command(Play(Rebuilt()))
    story.expect_silence("the tower was rebuilt")


ENDINGS = {"tipsy-tower": tipsy, "teeter-tower": teeter, "tower-of-power": power}
