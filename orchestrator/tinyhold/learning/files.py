"""The files of a training: the bot's own, and the checkpoint from which it is resumed."""

import io
import re
from hashlib import sha256
from pathlib import Path

import msgspec
import numpy as np

from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.installed import installed_bots
from orchestrator.outside.config import BOTS_FILE, read_tables
from orchestrator.store.drafts import write_atomically
from orchestrator.tinyhold.learning.failures import running_bots
from orchestrator.tinyhold.learning.history import History
from orchestrator.tournament.bots.in_process import new_bot
from orchestrator.tournament.bots.listing import FOLDER, MAIN_FILE
from orchestrator.tournament.options import RESULTS
from tinyhold_bots.macro.learned import Learned, Network

WEIGHTS_LINE = 'weights = Path(__file__).with_name("weights.npz")'
SOURCE = f'''from pathlib import Path

from tinyhold_bots.macro.learned import Learned


class Trained(Learned):
    """Learned by `orchestrate train`, which uses whatever this class overrides of `Macro`."""

    {WEIGHTS_LINE}
'''


class Checkpoint(msgspec.Struct):
    history: History
    learner: bytes
    network: bytes
    selves: list[bytes]
    # The digest of the weights before `network`, which a crash may have left in the bot's folder.
    replaced: bytes = b""


class Files:
    def __init__(self, game: Game, name: str) -> None:
        if not re.fullmatch(r"\w[\w-]{0,63}", name):
            raise ArenaError(
                f"{name!r} will not do as a name: use up to 64 letters, digits, _ and -."
            )
        self.source, self.weights = FOLDER / name / MAIN_FILE, FOLDER / name / "weights.npz"
        self.folder = RESULTS / "training" / name
        self.checkpoint, self.curves = self.folder / "checkpoint", self.folder / "curves.svg"
        self.stages = self.folder / "stages"  # a league
        if self._is_taken(game, name):
            raise ArenaError(f"There is a bot called {name!r} already. Choose another name.")
        self._own_weights()

    def _is_taken(self, game: Game, name: str) -> bool:
        """Whether the name stands for anything but our bot.py, or would once that is written."""
        folder = self.source.parent
        held = {path.name for path in folder.glob("[!.]*")} - {"__pycache__", self.weights.name}
        return (
            name in installed_bots(game)
            or name in read_tables()
            or any(path.is_file() for path in (folder, FOLDER / f"{name}.py", folder / BOTS_FILE))
            or (bool(held) and MAIN_FILE not in held)
        )

    def _own_weights(self) -> bytes:
        """The digest of the bot's weights. Only those that this training wrote may be replaced."""
        if not self.weights.exists():
            return b""
        digest, stored = sha256(self.weights.read_bytes()).digest(), self.read()
        if stored is None:
            raise ArenaError(
                f"{self.weights} exists, but there is no {self.checkpoint} to resume from. "
                "Choose another name, or remove the weights to train it anew."
            )
        if digest not in (sha256(stored.network).digest(), stored.replaced):
            raise ArenaError(
                f"{self.weights} is not what the training in {self.folder} last wrote. "
                "Choose another name, or move the weights away to resume that training."
            )
        return digest

    def bot_class(self) -> type[Learned]:
        if not self.source.exists():
            return Learned
        with running_bots():
            bot = new_bot("tinyhold", self.source)
        if not isinstance(bot, Learned):
            raise ArenaError(
                f"The bot in {self.source} is no subclass of Learned, so it cannot be trained. "
                "Choose another name."
            )
        if Path(getattr(bot, "weights", "")).resolve() != self.weights.resolve():
            raise ArenaError(f"The class in {self.source} needs this line: {WEIGHTS_LINE}")
        return type(bot)

    def read(self) -> Checkpoint | None:
        if not self.checkpoint.exists():
            return None
        try:
            return msgspec.msgpack.decode(self.checkpoint.read_bytes(), type=Checkpoint)
        except msgspec.DecodeError as error:
            raise ArenaError(f"{self.checkpoint} is damaged: {error}.") from None

    def write(self, checkpoint: Checkpoint) -> None:
        checkpoint = msgspec.structs.replace(checkpoint, replaced=self._own_weights())
        write_atomically(self.checkpoint, msgspec.msgpack.encode(checkpoint))
        if not self.source.exists():
            self.source.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.source, SOURCE.encode())
        write_atomically(self.weights, checkpoint.network)


def packed(network: Network) -> bytes:
    arrays = (array.astype(np.float32) for array in network.arrays)
    np.savez(file := io.BytesIO(), *arrays, choices=bytearray(network.choices.encode()))
    return file.getvalue()


def unpacked(data: bytes) -> Network:
    return Network.load(io.BytesIO(data))
