"""Encrypts a rule's URLs and its signing key for a cluster's store. One machine has no key, and a private file."""

import base64

from evercrawl_core.seeds.encryption import Keyring


class Sealer:
    """It raises SecretsError. What it has sealed opens for that rule only."""

    def __init__(self, keyring: Keyring | None) -> None:
        self._keyring = keyring

    def seal(self, text: str, rule: str) -> str:
        if self._keyring is None:
            return text
        return base64.b64encode(self._keyring.encrypt(text.encode(), _scope(rule))).decode()

    def proof(self) -> str | None:
        """Equal for two key files that seal with the same key."""
        return self.seal("proof", "") if self._keyring else None

    def unseal(self, sealed: str, rule: str) -> str:
        if self._keyring is None:
            return sealed
        return self._keyring.decrypt(base64.b64decode(sealed), _scope(rule)).decode()


def _scope(rule: str) -> str:
    return f"notify {rule}"  # no site has a space
