"""Brings one machine's rules into a cluster's store, each destination with how far it had got."""

from collections.abc import Callable
from dataclasses import replace

from evercrawl_core.contracts.plain import from_plain, to_plain
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_core.web.urls import digest
from evercrawl_notifier.rules.rule import Rule
from evercrawl_notifier.rules.sealing import Sealer
from evercrawl_store.documents import Document
from evercrawl_store.notify_rules import NotifyRules

_CURSORS = ("cursor", "released", "scanned", "until")


async def sealed_rules(source: NotifyRules, keyring: Keyring) -> list[Rule]:
    """Raises SecretsError. A cluster trusts no destination for having been typed."""
    sealer = Sealer(keyring)
    return [
        replace(
            rule,
            destinations=[replace(one, sealed_url=sealer.seal(one.sealed_url, rule.name)) for one in rule.destinations],
            secret=rule.secret and sealer.seal(rule.secret, rule.name),
            is_trusted=False,
        )
        for rule in [from_plain(Rule, stored) for stored in await source.fetch_all()]
    ]


async def is_the_notifiers_key(keyring: Keyring, target: NotifyRules) -> bool | None:
    """None until a notifier that has a key has run there."""
    proof = await target.fetch_key_proof()
    return None if proof is None else proof == Sealer(keyring).proof()


async def cursors_of(source: NotifyRules, rules: list[Rule]) -> list[str]:
    """Up to which each destination has been sent all that it wants."""
    cells = [await source.fetch_progress(rule.name, one.id) for rule in rules for one in rule.destinations]
    return [cell.document["cursor"] for cell in cells if cell.document]


async def move_rule(rule: Rule, source: NotifyRules, target: NotifyRules, moved: Callable[[str], str]) -> None:
    """`moved` gives the target's cursor for one of the source's. The rule goes last, since a notifier then takes it."""

    def translated(row: Document) -> Document:
        return row | {name: moved(row[name]) for name in _CURSORS if name in row}

    if await target.fetch(rule.name):
        return
    # The target may have removed these very destinations, and a removed id can never be used again.
    edits = str(await target.count_edits(rule.name))
    destinations = [replace(one, id=digest(one.id, edits)) for one in rule.destinations]
    for old, new in zip(rule.destinations, destinations, strict=True):
        progress = await source.fetch_progress(rule.name, old.id)
        message = await source.fetch_message(rule.name, old.id)
        await target.put_progress(rule.name, new.id, translated(progress.document or {}), progress.stamp)
        await target.put_message(rule.name, new.id, message.document and translated(message.document), message.stamp)
    earlier = [replace(one, until=moved(one.until)) for one in rule.earlier]
    await target.put(rule.name, to_plain(replace(rule, destinations=destinations, earlier=earlier)))
