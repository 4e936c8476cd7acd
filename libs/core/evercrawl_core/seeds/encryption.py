"""The keys with which seeds' secrets are encrypted everywhere but in the `seeds` topic."""

import base64
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from evercrawl_core.errors import FatalError, SecretsError
from evercrawl_core.seeds.watched_file import WatchedFile

KEY_BYTES = 64


def new_key() -> str:
    """One line of a key file."""
    return base64.urlsafe_b64encode(secrets.token_bytes(KEY_BYTES)).decode()


def ensure_key_file(path: Path) -> bool:
    """Makes a private key file unless there is one, and says whether it did. Of two that race, one key wins."""
    try:
        return not path.exists() and _write_key_file(path)
    except OSError as error:
        raise FatalError(f"Cannot make the key {path}: {error.strerror}. Set EVERCRAWL_KEY_FILE.") from None


def _write_key_file(path: Path) -> bool:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        print(new_key(), file=draft, flush=True)
        os.fsync(draft.fileno())
        try:
            path.hardlink_to(draft.name)
        except FileExistsError:
            return False
    return True


class Keyring:
    """The keys of a file, a line each. The first encrypts, and any decrypts."""

    def __init__(self, path: Path) -> None:
        self._file = WatchedFile(path, _parse_keys)

    def encrypt(self, data: bytes, site: str) -> bytes:
        """Equal data gives equal bytes, so they can be compared with no key. They open for that site only."""
        return self._keys()[0].encrypt(data, [site.encode()])

    def decrypt(self, data: bytes, site: str) -> bytes:
        for key in self._keys():
            with suppress(InvalidTag):
                return key.decrypt(data, [site.encode()])
        raise SecretsError("they were encrypted with a key that EVERCRAWL_KEY_FILE lacks")

    def _keys(self) -> list[AESSIV]:
        try:
            return self._file.current()
        except OSError as error:
            raise SecretsError(
                f"the key file {self._file.path} cannot be read: {error.strerror}. "
                "Set EVERCRAWL_KEY_FILE to the file that `evercrawl init` made"
            ) from None
        except ValueError:
            raise SecretsError(f"{self._file.path} is not a key file that `evercrawl init` made") from None


def _parse_keys(content: bytes) -> list[AESSIV]:
    if not (keys := [AESSIV(base64.urlsafe_b64decode(line)) for line in content.split()]):
        raise ValueError
    return keys
