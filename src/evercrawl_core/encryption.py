"""The keys with which seeds' secrets are encrypted everywhere but in the `seeds` topic."""

import base64
import os
import secrets
import tempfile
from pathlib import Path

KEY_BYTES = 64


def new_key() -> str:
    """One line of a key file."""
    return base64.urlsafe_b64encode(secrets.token_bytes(KEY_BYTES)).decode()


def ensure_key_file(path: Path) -> bool:
    """Makes a private key file unless there is one, and says whether it did. Of two that race, one key wins."""
    if path.exists():
        return False
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        print(new_key(), file=draft, flush=True)
        os.fsync(draft.fileno())
        try:
            path.hardlink_to(draft.name)
        except FileExistsError:
            return False
    return True
