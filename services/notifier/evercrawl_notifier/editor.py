"""Adds, edits and removes rules. After a crash each can be done again, with the same result."""

from dataclasses import fields

from evercrawl_core.contracts.plain import from_plain, to_plain
from evercrawl_core.contracts.records.notify_rules import NotifyRule
from evercrawl_core.errors import SecretsError
from evercrawl_core.notify.destinations import is_webhook, shown_destination
from evercrawl_core.notify.validation import InvalidRuleError
from evercrawl_core.web.urls import digest
from evercrawl_notifier.delivery.progress import Progress
from evercrawl_notifier.dependencies import Dependencies
from evercrawl_notifier.rules.conditions import Conditions
from evercrawl_notifier.rules.rule import Destination, EarlierConditions, Rule
from evercrawl_store.cursors import end_of


class Editor:
    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._rules = dependencies.store.notify_rules
        self._sealer = dependencies.sealer

    async def fetch(self, name: str) -> Rule | None:
        stored = await self._rules.fetch(name)
        return from_plain(Rule, stored) if stored else None

    async def put(self, record: NotifyRule, old: Rule | None) -> None:
        """Raises InvalidRuleError or SecretsError before it has changed anything."""
        rule = old if old and old.edit_id == record.id else await self._store(record, old)
        await self._rules.delete_deliveries(rule.name, but={one.id for one in rule.destinations})

    async def remove(self, name: str) -> None:
        await self._rules.put(name, None)
        await self._rules.delete_deliveries(name, but=set())

    async def _store(self, record: NotifyRule, old: Rule | None) -> Rule:
        head = await self._dependencies.store.changes.fetch_head()
        now = end_of(head if record.head is None else max(0, min(record.head, head)))
        cursors = await self._cursors_of(old) if old else {}
        earlier = [*old.earlier, EarlierConditions(now, old.conditions)] if old else []
        has_its_schedule = old and (old.digest, old.timezone) == (record.digest, record.timezone)
        rule = Rule(
            name=record.name,
            edit_id=record.id,
            conditions=Conditions(**{field.name: getattr(record, field.name) for field in fields(Conditions)}),
            earlier=[one for one in earlier if any(cursor < one.until for cursor in cursors.values())],
            destinations=self._destinations(record, old),
            secret=self._secret(record, old),
            is_trusted=record.typed and self._dependencies.trusts_what_was_typed,
            digest=record.digest,
            timezone=record.timezone,
            scheduled_at=old.scheduled_at if old and has_its_schedule else self._dependencies.clock(),
        )
        # A URL that takes another's place, as when a typo is put right, gets what waited for that one.
        ids = {one.id for one in rule.destinations}
        start = min((cursor for one, cursor in cursors.items() if one not in ids), default=now)
        for added in ids - cursors.keys():
            await self._rules.put_progress(rule.name, added, to_plain(Progress(start, start, start)), 0)
        await self._rules.put(rule.name, to_plain(rule))
        return rule

    async def _cursors_of(self, rule: Rule) -> dict[str, str]:
        cells = {one.id: await self._rules.fetch_progress(rule.name, one.id) for one in rule.destinations}
        return {one: cell.document["cursor"] for one, cell in cells.items() if cell.document}

    def _destinations(self, record: NotifyRule, old: Rule | None) -> list[Destination]:
        ids = {self._opened(one.sealed_url, record.name): one.id for one in (old.destinations if old else ())}
        return [
            Destination(
                ids.get(url) or digest(record.id, str(number)),
                self._sealer.seal(url, record.name),
                shown_destination(url),
            )
            for number, url in enumerate(record.to)
        ]

    def _secret(self, record: NotifyRule, old: Rule | None) -> str | None:
        secret = record.secret or (self._opened(old.secret, old.name) if old and old.secret else None)
        if secret is None and any(map(is_webhook, record.to)):
            raise InvalidRuleError("secret", "is needed for a webhook, and the rule has none that can be read")
        return secret and self._sealer.seal(secret, record.name)

    def _opened(self, sealed: str, name: str) -> str | None:
        try:
            return self._sealer.unseal(sealed, name)
        except SecretsError:
            return None  # the key was lost, and adding the rule again is the cure
