"""The secrets that only fetchers have. A seed names one, and gets it if the file lists the seed's site with it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from evercrawl_core.contracts.records.requests import Access
from evercrawl_core.errors import SecretsError
from evercrawl_core.seeds.fields import FIELDS, SECRET_FIELDS, clean_domains
from evercrawl_core.seeds.validation import field_name
from evercrawl_core.seeds.watched_file import WatchedFile
from evercrawl_core.web.urls import hostname_of, is_within


@dataclass(frozen=True)
class _Secret:
    sites: list[str]
    access: Access


class _RepeatedKeyError(Exception):
    pass


class _Loader(yaml.BaseLoader):
    """It leaves all as text: a cookie `007` or `no` is neither a number nor false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise _RepeatedKeyError(key.start_mark.line + 1)  # or the later one would silently win
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class NamedSecrets:
    def __init__(self, path: Path | None) -> None:
        self._file = WatchedFile(path, _parse) if path else None

    def fill_in(self, access: Access, seed_url: str) -> tuple[Access, list[str] | None]:
        """Also gives the domains to which the secret may be sent."""
        if access.secret is None:
            return access, None
        if access.proxies:
            raise SecretsError("a seed that names a secret cannot have proxies, which could read it")
        secret = self._find(access.secret)
        if not is_within(seed_url, secret.sites):
            raise SecretsError(f"the secret '{access.secret}' does not list the site {hostname_of(seed_url)}")
        own = secret.access
        headers = {name.lower(): value for name, value in (*access.headers.items(), *own.headers.items())}
        return replace(access, headers=headers, cookies=access.cookies | own.cookies, proxies=own.proxies), secret.sites

    def _find(self, name: str) -> _Secret:
        if self._file is None:
            raise SecretsError(f"the seed names the secret '{name}', and EVERCRAWL_SECRETS_FILE is not set")
        try:
            secrets = self._file.current()
        except OSError as error:
            raise SecretsError(f"{self._file.path} cannot be read: {error.strerror}") from None
        found = secrets if isinstance(secrets, str) else secrets.get(name, f"it has no secret '{name}'")
        if isinstance(found, str):
            raise SecretsError(f"{self._file.path}: {found}")
        return found


def _parse(content: bytes) -> dict[str, _Secret | str] | str:
    """A text stands for a fault. It goes into runs' reasons, so it quotes nothing of the file."""
    try:
        entries = yaml.load(content, _Loader) or {}
    except _RepeatedKeyError as error:
        return f"line {error} repeats a name"
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        return f"it is not YAML{f' at line {mark.line + 1}' if mark else ''}"
    if not isinstance(entries, dict):
        return "it must give each secret under its name"
    return {name: _secret(name, entry) for name, entry in entries.items()}


def _secret(name: str, entry: object) -> _Secret | str:
    given = {field_name(key): value for key, value in entry.items()} if isinstance(entry, dict) else {}
    if "sites" not in given or len(given) < 2 or given.keys() - {"sites", *SECRET_FIELDS}:
        return f"'{name}' must have sites, with headers, cookies or proxies, and nothing else"
    fields: dict[str, Any] = {}
    for field, value in given.items():
        try:
            fields[field] = (clean_domains if field == "sites" else FIELDS[field])(value)
        except ValueError as error:
            return f"'{name}': {field}: {error}"
        if not fields[field]:
            return f"'{name}': {field}: is empty"
    return _Secret(fields.pop("sites"), Access(**fields))
