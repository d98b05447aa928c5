"""The deploy hook. Driftpen runs it at each promotion and rollback, and exit status 0 says that the version is live."""

import json
import shutil
import sys
from pathlib import Path

MODELS = Path("work/models")
LIVE = MODELS / "live"


def model_file(version: int) -> Path:
    return MODELS / f"{version}.joblib"


def switch_to(version: int) -> None:
    """Is safe to repeat, as a hook must be: after a crash, Driftpen calls it again."""
    if not model_file(version).exists():
        sys.exit(f"There is no file for version {version}")
    pending = LIVE.with_suffix(".next")
    pending.write_text(f"{version}\n")
    pending.replace(LIVE)


def main() -> None:
    order = json.load(sys.stdin)
    # Version 1 was trained before Driftpen, which so has no artifact of it. The shop still has its own copy.
    if order["artifacts"]:
        shutil.copy(Path(order["artifacts"], "model.joblib"), model_file(order["version"]))
    switch_to(order["version"])


if __name__ == "__main__":
    main()
