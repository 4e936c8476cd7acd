"""What makes a seed or a command valid, wherever it comes from."""

import difflib
import json
import re
from typing import Any

from evercrawl_core.contracts.records.seeds import Action, Seed, SeedCommand
from evercrawl_core.seeds.fields import FIELDS, SECRET_FIELDS, clean_text
from evercrawl_core.seeds.secrets import HIDDEN, cut_at_secrets, without_credentials
from evercrawl_core.web.selectors import RULE_FIELDS, check_selector
from evercrawl_core.web.urls import digest, host_of, site_of, url_key

MAX_SEEDS_AT_ONCE = 100_000
COMMANDS = (Action.PAUSE, Action.RESUME, Action.RUN, Action.CANCEL, Action.REMOVE)
_COMMENTS = ("comment", "comments", "description", "note", "notes", "remarks")
_OTHER_NAMES = {
    "cron": "scheduler",
    "schedule": "scheduler",
    "time_zone": "timezone",
    "proxy": "proxies",
    "depth": "max_depth",
    "expected_currency": "currency",
    "watch_list": "watch",
    "tag": "tags",
}


class InvalidSeedError(ValueError):
    """The message starts with the field at fault."""


def json_entries(text: bytes) -> list[object]:
    """Those of an array, or a lone one. Raises ValueError."""
    try:
        parsed = json.loads(text)
    except RecursionError:
        raise ValueError("it nests too deeply") from None
    return parsed if isinstance(parsed, list) else [parsed]


def parse_entry(entry: object) -> Seed | SeedCommand:
    """One item of a JSON array, or one row of a file."""
    try:
        if not isinstance(entry, dict):
            shown = excerpt(entry) if _is_a_word(entry) else "this"
            raise InvalidSeedError(f'seed: {shown} is not an object such as {{"url": "https://shop.example/"}}')
        given = _named_values(entry)
        return _parse_command(given) if "action" in given else parse_seed(entry)
    except RecursionError:
        raise InvalidSeedError("seed: nests too deeply") from None


def parse_seed(entry: dict[str, Any]) -> Seed:
    given = _named_values(entry)
    fields = {name: _clean(name, *given[name]) for name in given if not _is_rule(name)}
    if watched := fields.get("watch"):
        site = site_of(fields.setdefault("url", watched[0]))
        if stranger := next((url for url in watched if site_of(url) != site), None):
            raise InvalidSeedError(f"watch: {excerpt(stranger)} is not on {site}; each site needs a seed of its own")
    if "url" not in fields:
        raise InvalidSeedError("url: is missing")
    if fields.get("secret") and fields.get("proxies"):
        raise InvalidSeedError("proxies: could read the named secret; put them into that secret")
    return Seed(**fields, rules=_rules(given))


def seed_id_of(seed: Seed) -> str:
    """A shop's watch list is not its crawl, though they have one URL."""
    return seed.id or f"{host_of(seed.url)[:100]}-{url_key(seed.url)[:10]}{'-watch' * bool(seed.watch)}"


def id_of_rejected(entry: object) -> str:
    """The id that the entry would have if it were mended, so that mending it clears its rejection."""
    if isinstance(entry, dict):
        values = {field_name(key): value for key, value in entry.items()}
        for name in ("id", "url"):
            try:
                value: str = _clean(name, name, values.get(name))
            except InvalidSeedError:
                continue
            return value if name == "id" else seed_id_of(Seed(value))
    return f"rejected-{digest(repr(entry)[:10_000])[:10]}"


def excerpt(value: object, length: int = 80) -> str:
    text = json.dumps(value, default=repr, ensure_ascii=False).encode(errors="replace").decode()
    text = without_credentials(text)  # first, since only the @ behind a password shows that it is one
    return cut_at_secrets(text if len(text) <= length else text[:length] + "…")


def harmless_excerpt(entry: object) -> str:
    """Of a rejected entry, for storing. A secret may lie under any name that is misspelt or misplaced."""
    if not isinstance(entry, dict):
        return HIDDEN
    shown = {key: value if _is_harmless(field_name(key), value) else HIDDEN for key, value in entry.items()}
    return excerpt(shown, 300)


def _is_harmless(name: str, value: object) -> bool:
    is_known = (name in FIELDS and name not in SECRET_FIELDS) or name == "action" or _is_rule(name)
    return is_known and (_is_rule(name) or not isinstance(value, dict))


def field_name(key: str) -> str:
    if key in FIELDS:
        return key
    name = re.sub(r"[\s-]+", "_", key.strip().lower())
    return _OTHER_NAMES.get(name, name)


def is_comment_field(name: str) -> bool:
    return name.startswith("_") or name in _COMMENTS


def _is_a_word(entry: object) -> bool:
    """A row or a line of text may hold a secret."""
    return not isinstance(entry, list) and not re.search(r"[\s=,;]", str(entry))


def _named_values(entry: dict[str, Any]) -> dict[str, tuple[str, object]]:
    """Each field's name as it was written, and its value. Comments and empty values are left out."""
    given: dict[str, tuple[str, object]] = {}
    for key, value in entry.items():
        name = field_name(key)
        if is_comment_field(name) or value is None or (isinstance(value, str) and not value.strip()):
            continue
        written = key if key in FIELDS else excerpt(key)[1:-1]
        if "\ufffd" in str(value) and name != "name":
            raise InvalidSeedError(f"{written}: holds bytes that are not UTF-8; save it as UTF-8")
        if name in given and given[name][1] != value:
            raise InvalidSeedError(f"{written}: differs from {given[name][0]}, another name for it")
        given[name] = (written, value)
    return given


def _parse_command(given: dict[str, tuple[str, object]]) -> SeedCommand:
    action = str(given["action"][1]).lower()
    if action not in COMMANDS:
        raise InvalidSeedError(f"action: {excerpt(action)} is not one of {', '.join(COMMANDS)}")
    seen = given.pop("last_run_id", None) if action == Action.RUN else None
    last_run_id = _clean("id", *seen) if seen else None
    if extra := sorted(given.keys() - {"action", "id", "url", "name"}):
        raise InvalidSeedError(f"{given[extra[0]][0]}: has no meaning beside an action")
    if "id" in given:
        return SeedCommand(Action(action), _clean("id", *given["id"]), last_run_id)
    if "url" in given:
        return SeedCommand(Action(action), seed_id_of(Seed(_clean("url", *given["url"]))), last_run_id)
    raise InvalidSeedError("id: is missing; an action needs a seed's id or url")


def _is_rule(name: str) -> bool:
    return name.partition(".")[0] in ("rules", "rule")


def _rules(given: dict[str, tuple[str, object]]) -> dict[str, str]:
    """From an object under `rules`, and from columns such as `rules.price`."""
    written: dict[str, object] = {}
    for name in filter(_is_rule, given):
        value = given[name][1]
        if "." in name:
            written[name.partition(".")[2]] = value
        elif isinstance(value, dict):
            written |= {field_name(key): rule for key, rule in value.items() if not key.startswith("_") and rule}
        else:
            raise InvalidSeedError(f'rules: {excerpt(value)} is not an object such as {{"price": ".price"}}')
    return {field: _rule(field, rule) for field, rule in sorted(written.items())}


def _rule(field: str, rule: object) -> str:
    if field not in RULE_FIELDS:
        raise InvalidSeedError(f"rules.{excerpt(field)[1:-1]}: is not one of {', '.join(RULE_FIELDS)}")
    if (
        isinstance(rule, dict)
        and list(rule) in (["css"], ["xpath"])
        and all(isinstance(text, str) for text in rule.values())
    ):
        rule = ":".join(*rule.items())
    try:
        return check_selector(clean_text(rule))
    except ValueError as error:
        raise InvalidSeedError(f"rules.{field}: {excerpt(rule)} {error}") from None


def _clean(name: str, written: str, value: object) -> Any:
    if name not in FIELDS:
        close = difflib.get_close_matches(name[:40], [*FIELDS, "cron", "rules"], n=1)
        hint = f"did you mean {close[0]}?" if close else "a name that starts with _ is a comment"
        raise InvalidSeedError(f"{written}: is not a field of a seed; {hint}")
    try:
        return FIELDS[name](value)
    except ValueError as error:
        shown = "" if name in (*SECRET_FIELDS, "secret") else f"{excerpt(value)} "
        raise InvalidSeedError(f"{written}: {shown}{error}") from None
