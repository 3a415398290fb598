"""Steps the many games of a learning environment, and works out their rewards."""
from libc.stdint cimport int32_t, uint8_t

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.state cimport DECIDED, RUNNING

from core_ext.tinyhold.forward_model import team_worth


cpdef double standing(Engine engine, int32_t team) except? -2:
    """The team's share of what both teams are worth, plus 1 for a win or -1 for a loss."""
    cdef double own = team_worth(engine, team), both = own + team_worth(engine, 1 - team)
    cdef double share = own / both if both else 0.5
    if engine.world.outcome != DECIDED:
        return share
    return share + (1 if engine.world.winner == team else -1)


def step_games(list engines, list referees, int32_t ticks, uint8_t[::1] is_over):
    """Play on in the games that are not over, and return the numbers of those that end."""
    cdef Engine engine
    cdef Py_ssize_t game
    ended = []
    for game in range(min(len(engines), len(referees), is_over.shape[0])):
        if is_over[game]:
            continue
        engine, referee = engines[game], referees[game]
        referee.run(engine.ready().tick + ticks)
        if failures := referee.failures:
            raise next(iter(failures.values()))
        if engine.world.outcome != RUNNING:
            is_over[game] = True
            ended.append(game)
    return ended


def write_standings(list engines, const int32_t[:, ::1] teams, double[:, ::1] standings):
    """Both arrays have a row for each game, and a column for each of its agents."""
    cdef Py_ssize_t game, agent
    for game in range(min(len(engines), teams.shape[0], standings.shape[0])):
        for agent in range(min(teams.shape[1], standings.shape[1])):
            standings[game, agent] = standing(<Engine?>engines[game], teams[game, agent])
