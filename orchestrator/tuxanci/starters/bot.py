"""A Tuxánci bot to start from. docs/tuxanci.md lists all that a view can do."""

from orchestrator.tuxanci import DIRECTIONS, HORIZON, MINE, MINES, STAY, Bot, View, param


class Starter(Bot):
    """Dodges, shoots when it has a line, and otherwise walks to a gun or to the enemy."""

    reach = param(400, 50, 800, "pixels within which it fires")

    def on_turn(self, view: View) -> None:
        me, enemy = view.me, view.nearest_enemy()
        if view.safe_ticks() < HORIZON:
            view.move(max(DIRECTIONS, key=view.safe_ticks))
            return
        if me.gun == MINES:
            view.fire()
        elif enemy and me.rounds and not view.cooldown:
            aim = view.line_of_fire(enemy.x, enemy.y)
            if aim != STAY and abs(enemy.x - me.x) + abs(enemy.y - me.y) < self.reach:
                view.move(aim)  # a turn takes no step, and the shot leaves after it
                view.fire()
                return
        guns = [] if me.rounds else [item for item in view.items() if item.kind < MINE]
        goal = min(guns, key=lambda gun: abs(gun.x - me.x) + abs(gun.y - me.y), default=enemy)
        if goal:
            view.move(view.way_to(goal.x, goal.y) or view.random.choice(DIRECTIONS))
