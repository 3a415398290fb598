"""Which of a run's bots a name stands for."""

from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.store.manifest import read_manifest
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.drills.freezing import sample_of
from orchestrator.text import did_you_mean
from orchestrator.tournament.bots.naming import Named, StoredVersion, resolve
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.options import FIRST_SEED


def label_in(run: StoredRun, name: str) -> str:
    """The label of the same version, with the same settings."""
    if name in (bots := run.manifest.bots):
        return name
    absence = f"{name!r} played no game in {run.path}."
    try:
        named = resolve(run.game, name)
    except ArenaError as error:
        cause = error if "@" in name else did_you_mean(name, bots)
        raise ArenaError(f"{absence} {cause}") from None
    fingerprint = _fingerprint(run, name, named)
    labels = [label for label, bot in bots.items() if bot.fingerprint == fingerprint]
    if not labels:
        raise ArenaError(f"{absence} No bot there is that version. {did_you_mean(name, bots)}")
    return next((label for label in labels if bots[label].name == named.base), labels[0])


def _fingerprint(run: StoredRun, name: str, named: Named) -> str:
    """Unless a run has stored it, it takes the bot's first game to find out."""
    if isinstance(target := named.target, StoredVersion):
        stored = read_manifest(target.run).bots[target.label]
        if named.settings == stored.settings:
            return stored.fingerprint
    pairs = zip(run.manifest.maps.values(), run.manifest.conditions.values(), strict=False)
    samples = (sample_of(run.game, Setup(source, FIRST_SEED, given)) for source, given in pairs)
    return find_bots(run.game, [name], sample=next(samples, None))[0].fingerprint
