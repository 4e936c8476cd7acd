"""Makes a message of changes: all of them for a webhook, up to a size, and the most important for a person."""

import heapq
import json
from collections import Counter
from collections.abc import AsyncIterator

from evercrawl_core.web.urls import digest
from evercrawl_notifier.delivery import wording
from evercrawl_notifier.rules.rule import Destination
from evercrawl_notifier.sending.message import Message
from evercrawl_store.documents import Document

MAX_POST_BYTES = 1_000_000  # nginx takes 1 MiB by default
SHOWN_CHANGES = (20, 10, 5, 3, 1, 0)  # a service gets the longest that it can take


async def webhook_message(
    rule: str, destination: Destination, changes: AsyncIterator[Document], until: str, batch_size: int
) -> Message:
    texts: list[str] = []
    size, last = len(_post_body(rule, [])), until
    async for change in changes:
        size += len(text := json.dumps(change)) + len(", ")
        if texts and (len(texts) == batch_size or size > MAX_POST_BYTES):
            until = last
            break
        texts.append(text)
        last = change["cursor"]
    body = _post_body(rule, texts)
    return Message(f"msg_{digest(destination.id, body)}", [body], until=until, count=len(texts))


async def summary_message(rule: str, changes: AsyncIterator[Document], until: str) -> Message:
    counts: Counter[str] = Counter()
    best: list[tuple[tuple[bool, float], int, Document]] = []
    async for change in changes:
        counts[wording.category(change)] += 1
        heapq.heappush(best, (_importance(change), -counts.total(), change))
        if len(best) > SHOWN_CHANGES[0]:
            heapq.heappop(best)
    shown = [change for _, _, change in sorted(best, reverse=True)]
    bodies = list(dict.fromkeys(wording.body(shown[:count], counts) for count in SHOWN_CHANGES))
    return Message("", bodies, wording.title(rule, shown, counts), until, counts.total())


def trial_message(rule: str, destination: Destination, request_id: str) -> Message:
    if destination.is_webhook:
        return Message(f"msg_{digest(destination.id, request_id)}", [_post_body(rule, [])])
    return Message(
        "", [f"This is a test of the rule {rule}. Its changes will arrive here."], f"evercrawl {rule}: a test"
    )


def _post_body(rule: str, changes: list[str]) -> str:
    return f'{{"rule": {json.dumps(rule)}, "changes": [{", ".join(changes)}]}}'


def _importance(change: Document) -> tuple[bool, float]:
    """Undercuts, and then the largest moves. Any other event counts as a move of a tenth."""
    return change["undercuts"], abs(change["percent"] or 10)
