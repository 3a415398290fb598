"""The client's side of the protocol: a copy of the game, predicted and corrected by the server."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

from core_ext.tuxanci import names, staging
from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.field import Field
from core_ext.tuxanci.view import View
from orchestrator.bot import running_bot_code
from orchestrator.errors import ArenaError
from orchestrator.tuxanci.bot import Bot
from orchestrator.tuxanci.net import lines
from orchestrator.tuxanci.net.lines import HALF_TUX, Line, datagram
from orchestrator.tuxanci.net.rounds import BONUS, ECHO_TICKS, SpentRounds
from orchestrator.tuxanci.rules import TICK_SECONDS

TICKS_PER_SECOND = round(1 / TICK_SECONDS)
HELLO_TICKS = 10
MEMORY_TICKS = 200  # how long ids are remembered; well beyond the server's last resend
STALE_TICKS = 50  # after this long without a `newtux`, a view no longer shows a tux
NOWHERE = (-100, -100)  # off the arena, which is where a server says that a hidden tux is
MAX_EARLY_LINES = 2000
_REFUSALS = {
    lines.BAD_VERSION: f"The server does not take clients of version {lines.VERSION}.",
    lines.FULL: "The server is full.",
}
_FIRED_FROM_CENTRE = (names.PISTOL, names.SCATTER, names.BOMBBALL)
# Where a round's first shot starts, from the tux's centre, by gun and facing.
_FIRST_SHOT = {
    (names.LASER, names.UP): (0, -40),
    (names.LASER, names.LEFT): (-40, 0),
    **{(names.DUAL, facing): (-10, 0) for facing in (names.UP, names.DOWN)},
    **{(names.DUAL, facing): (0, -10) for facing in (names.LEFT, names.RIGHT)},
}


class Client:
    """Give it each datagram, and call `tick` twenty times a second. Its own tux has slot 0."""

    def __init__(
        self,
        field: Field,
        bot: Bot,
        name: str,
        send: Callable[[bytes], object],
        notify: Callable[[str], None] = lambda text: None,
        seed: int = 0,
    ) -> None:
        self._bot, self._name, self._send, self._notify = bot, lines.wire_name(name), send, notify
        self.engine = Engine(field, seed, predicting=True)
        self.view: View | None = None
        self.ended = False
        self._ticks = self._heard_at = self._hello_at = self._delay = 0
        self._early: deque[Line] = deque(maxlen=MAX_EARLY_LINES)  # lines that came before `init`
        self._checked: dict[int, int] = {}  # check ids, and when they came
        self._deleted: dict[int, int] = {}
        self._shots: dict[int, tuple[int, int, int]] = {}  # gun, author, and when it was told
        self._sent: deque[list[int]] = deque(maxlen=TICKS_PER_SECOND)  # actions, by tick
        # Our last shot's tick, its predicted x and y, and whether it is a laser's.
        self._fired: tuple[int, int, int, bool] | None = None
        self._rounds = SpentRounds(self.engine)
        self._placed: dict[int, int] = {}  # other tuxes, and when their last `newtux` came

    def receive(self, data: bytes) -> None:
        if (line := lines.parse_server_line(data)) is None:
            return
        self._heard_at = self._ticks
        if line.command in lines.CHECKED:
            *numbers, check = line.numbers
            self._send(datagram("check", check))
            if check in self._checked:
                return
            self._checked[check], line = self._ticks, line._replace(numbers=tuple(numbers))
        if line.command == "end":
            self.ended = True
        elif line.command == "chat":
            self._notify(lines.readable(line.text))
        elif line.command == "error" and self.view is None and line.numbers[0] in _REFUSALS:
            raise ArenaError(_REFUSALS[line.numbers[0]])
        else:
            self._take(line)

    def _take(self, line: Line) -> None:
        with suppress(ValueError):  # numbers out of range, or a tux that we have not been told of
            if self.view:
                self._apply(line.command, line.numbers, self.view.me.id)
            elif line.command == "init":
                self._begin(*line.numbers[:3])
            else:
                self._early.append(line)

    def _begin(self, tux_id: int, x: int, y: int) -> None:
        # Guess the other fields, since the `newtux` that follows is not resent if it is lost.
        guess = (0, names.DOWN, 0, 0, names.PISTOL, names.NO_BONUS, 5, *[0] * 8)
        staging.newtux(self.engine, (tux_id, x - HALF_TUX, y - HALF_TUX, *guess))
        self.view = View(self.engine, 0)
        # The round trip can be timed only if one `hello` was sent, since any of several could be
        # the one that was answered.
        self._delay = self._ticks - 1 if self._hello_at == 0 else 0
        while self._early:
            self._take(self._early.popleft())

    def _apply(self, command: str, numbers: tuple[int, ...], own_id: int) -> None:
        if not numbers or numbers[0] in self._deleted:
            return
        engine, subject = self.engine, numbers[0]
        if command == "event" and subject != own_id:
            engine.act(staging.slot_with(engine, subject), numbers[1])
        elif command in ("newtux", "module movetux"):
            (staging.newtux if command == "newtux" else staging.movetux)(engine, numbers)
            is_hidden = command == "newtux" and numbers[BONUS] == names.HIDDEN
            if subject == own_id and not is_hidden:
                self._repeat_moves_on_their_way()
            if subject == own_id and command == "newtux":
                self._rounds.note_count()
            elif is_hidden:
                self._lose_sight_of(subject)
            elif command == "newtux":
                self._placed[subject] = self._ticks
        elif command == "kill":
            staging.kill(engine, numbers)
            if subject == own_id:
                self._rounds.note_count()
        elif command == "additem":
            staging.additem(engine, numbers)
            if (numbers[1], numbers[-1]) == (names.MINE, own_id):
                self._rounds.note_shot()
        elif command == "del" and subject != own_id:
            self._deleted[subject] = self._ticks
            staging.delete(engine, numbers)
        elif command == "shot":
            staging.shot(engine, numbers)
            _, x, y, _, _, _, gun, author, has_bounced = numbers
            if author == own_id and not has_bounced and subject not in self._shots:
                self._rounds.note_shot()
                self._correct_place(x, y, gun)
            self._shots[subject] = gun, author, self._ticks
        elif command == "module moveshot":
            gun, author, _ = self._shots.get(subject, (names.PISTOL, -1, 0))
            staging.shot(engine, (*numbers, gun, author, 1))
            self._shots[subject] = gun, author, self._ticks

    def _lose_sight_of(self, tux_id: int) -> None:
        """It has probably moved on, so its last known place must not block our predicted steps."""
        self._placed.pop(tux_id, None)
        if staging.slot_with(self.engine, tux_id) >= 0:
            staging.movetux(self.engine, (tux_id, *NOWHERE))

    def _repeat_moves_on_their_way(self) -> None:
        self._fired = None
        for actions in list(self._sent)[-self._delay :] if self._delay > 0 else ():
            for action in actions:
                if action in names.DIRECTIONS:
                    self.engine.act(0, action)

    def _correct_place(self, x: int, y: int, gun: int) -> None:
        """The server seldom says where we are, but our shots start beside us."""
        fired, self._fired = self._fired, None
        is_echo = fired and self._ticks - fired[0] < ECHO_TICKS and fired[3] == (gun == names.LASER)
        if fired and is_echo and self.view:
            self.view.update()
            me = self.view.me
            place = me.x + x - fired[1] - HALF_TUX, me.y + y - fired[2] - HALF_TUX
            staging.movetux(self.engine, (me.id, *place))

    def _shows_place(self, gun: int, bonus: int) -> bool:
        """Whether we can tell which reported shot is a new round's first, and where it starts."""
        is_plain = gun != names.MINES and bonus not in (names.AMMO, names.FOUR_WAY)
        return gun in _FIRED_FROM_CENTRE or (is_plain and self._rounds.is_quiet)

    def tick(self) -> None:
        if (self._ticks - self._heard_at) * TICK_SECONDS > lines.SILENCE_SECONDS:
            raise ArenaError(f"The server has been silent for {lines.SILENCE_SECONDS:g} seconds.")
        if self.view:
            self._play(self.view)
        elif self._ticks % HELLO_TICKS == 0:
            self._hello_at = self._ticks
            self._send(datagram("hello", lines.VERSION, self._name))
        self._ticks += 1
        if self._ticks % TICKS_PER_SECOND == 0:
            self._send(b"ping\n")
            oldest = self._ticks - MEMORY_TICKS
            self._checked = {key: at for key, at in self._checked.items() if at > oldest}
            self._deleted = {key: at for key, at in self._deleted.items() if at > oldest}
            self._shots = {key: shot for key, shot in self._shots.items() if shot[2] > oldest}

    def _play(self, view: View) -> None:
        for tux_id, told_at in list(self._placed.items()):
            if self._ticks - told_at >= STALE_TICKS:
                self._lose_sight_of(tux_id)
        self._rounds.refund()
        view.update()
        with running_bot_code():
            if self.engine.tick == 0:
                self._bot.on_start(view)
            self._bot.on_turn(view)
        actions, me = self.engine.orders(0), view.me
        self._sent.append(actions)
        for action in actions:
            self._send(datagram("event", action))
        gun = me.gun
        fires = names.FIRE in actions and not view.cooldown and self._shows_place(gun, me.bonus)
        before = self.engine.tux_fields(0)
        self.engine.advance(self.engine.tick + 1)
        self._rounds.note_fire(before, self._delay)
        view.update()
        if fires:
            dx, dy = _FIRST_SHOT.get((gun, me.facing), (0, 0))
            self._fired = self._ticks, me.x + dx, me.y + dy, gun == names.LASER
