"""Stores what the matcher and people say of each offer."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from evercrawl_core.contracts.records.matches import MatchReview, OfferMatch, SiteMatched, UndercutCheck
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.concurrency import KeyedLocks
from evercrawl_core.runtime.stage import Outbox, persevere
from evercrawl_store.matches import Answers
from evercrawl_store.store import Store


class MatchWriter:
    def __init__(self, store: Store, outbox: Outbox) -> None:
        self._store = store
        self._outbox = outbox
        self._locks = KeyedLocks()

    async def take(self, match: OfferMatch) -> None:
        async with self._locks.of((match.site, one) for one in (match.offer_id, match.merged_into) if one):
            await persevere(Topic.MATCHES, partial(self._hand_over if match.merged_into else self._take, match))

    async def review(self, review: MatchReview) -> None:
        async with self._locks.of([(review.site, review.offer_id)]):
            await persevere(Topic.MATCHES, partial(self._review, review))

    async def note_matched(self, done: SiteMatched) -> None:
        await self._store.matches.put_site_version(done.site, done.version)

    async def _take(self, match: OfferMatch) -> None:
        old, stamp = await self._store.matches.fetch(match.site, match.offer_id)
        new = Answers(match.product_id, match.is_certain, match.score, match.reasons, old.confirmed, old.rejected)
        if new.proposed and new.confirmed not in (None, new.proposed) and await self._is_removed(new.confirmed):
            new = replace(new, confirmed=None)  # the user has given the product another id
        if new != old:
            await self._store.matches.replace(match.site, match.offer_id, old, stamp, new)
        if match.is_news and new.product_id and not new.confirmed:
            check = UndercutCheck(match.site, match.offer_id, new.product_id, datetime.now(UTC))
            await self._outbox.send(Topic.PRODUCTS, check)

    async def _review(self, review: MatchReview) -> None:
        def reviewed(old: Answers) -> Answers:
            others = [one for one in old.rejected if one != review.product_id]
            if review.is_same:
                return replace(old, confirmed=review.product_id, rejected=others)
            confirmed = None if old.confirmed == review.product_id else old.confirmed
            return replace(old, confirmed=confirmed, rejected=others + [review.product_id] * (review.is_same is False))

        if await self._store.receipts.fetch(review.id) is None:
            await self._change(review.site, review.offer_id, reviewed)
            await self._store.receipts.put(review.id, {"is_stored": True})

    async def _hand_over(self, match: OfferMatch) -> None:
        """What people have said of the offer that stays comes first."""
        gone, _ = await self._store.matches.fetch(match.site, match.offer_id)

        def joined(kept: Answers) -> Answers:
            confirmed = kept.confirmed or (None if gone.confirmed in kept.rejected else gone.confirmed)
            rejected = [one for one in dict.fromkeys(kept.rejected + gone.rejected) if one != confirmed]
            return replace(kept, confirmed=confirmed, rejected=rejected)

        await self._change(match.site, str(match.merged_into), joined)

    async def _change(self, site: str, offer_id: str, change: Callable[[Answers], Answers]) -> None:
        old, stamp = await self._store.matches.fetch(site, offer_id)
        if (new := change(old)) != old:
            await self._store.matches.replace(site, offer_id, old, stamp, new)

    async def _is_removed(self, product_id: str | None) -> bool:
        cell = await self._store.catalog.fetch(str(product_id))
        return not (cell and cell.document)
