"""How to type this program's command, for messages that tell someone to run it."""

import os
import sys
from pathlib import Path

_CLONE = Path(__file__).resolve().parent.parent


def program_name() -> str:
    """Return the command as it works in the folder where the server was started.

    `make run` installs into the clone's own environment, which is not on the user's path.
    """
    if Path(sys.prefix).resolve() != (_CLONE / ".venv").resolve():
        return "activefusion"
    return r".venv\Scripts\activefusion" if os.name == "nt" else ".venv/bin/activefusion"
