"""The bots and seeds with which TinyHold is measured."""

import secrets
from pathlib import Path

SERIOUS_BOTS = ("rush", "economy", "turtle", "archers", "spears", "expert")
SHARED_OPPONENTS = Path(__file__).resolve().parents[2] / "shared/opponents"  # may be absent
BOTS_OPTION = f"--bots={','.join(SERIOUS_BOTS)}"
# Drawn anew for every run of the benchmark, so that nothing can be tuned to them.
FIRST_SEED = secrets.randbelow(2**40)
