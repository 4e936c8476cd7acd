"""The steps of a copy, each safe to repeat. Each starts a service on its work only once all that it reads is there."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from evercrawl.copying.catalog import copy_catalog
from evercrawl.copying.change_log import LogPlan, copy_changes, plan_for
from evercrawl.copying.clashes import clashes_of
from evercrawl.copying.ledger import Kind, Ledger
from evercrawl.copying.rows import AS_THEY_ARE, AT_ONCE, copy_shelves, put_all
from evercrawl.copying.source import Source, StoredRow, scratch_copy
from evercrawl.embedded.database import Database
from evercrawl.operations.seed_restoring import send_restored
from evercrawl_core.contracts.records.seeds import Seed, SeedPast
from evercrawl_core.errors import FatalError, SecretsError
from evercrawl_core.runtime.concurrency import for_each
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_core.seeds.validation import seed_id_of
from evercrawl_core.web.urls import site_of
from evercrawl_notifier.moved_rules import cursors_of, is_the_notifiers_key, move_rule, sealed_rules
from evercrawl_store.cells import Cells
from evercrawl_store.journal import Note, Subject
from evercrawl_store.store import Store
from evercrawl_store.tables import OFFERS, PRODUCT_MATCHES, SHELVES, Backend

MAX_CLASHES = 20
INTERRUPTED = "its file was copied into a cluster during this run"
_COPIES = "copies"


@dataclass(frozen=True)
class Moved:
    seeds: int
    shops: int
    products: int
    rules: int
    keeps_cursors: bool


async def move(
    path: Path, left_out: Collection[str], settings: Settings, target: Backend, say: Callable[[str], None]
) -> Moved | None:
    """None if that file has been copied already."""
    with scratch_copy(path) as (scratch, fingerprint), Database(scratch) as database:
        await database.commit()
        await database.take_all_spooled()
        source, marks = Source(database, fingerprint, left_out), Cells(target, SHELVES)
        if unknown := source.left_out - {*source.store.sites(), *(one["site"] for one in source.store.seeds.valid())}:
            raise FatalError(f"Nothing was copied. {path} has no site {min(unknown)}.")
        if marks.get((_COPIES, source.fingerprint)):
            return None
        moved = await _move(source, settings, target, say)
        await marks.put((_COPIES, source.fingerprint), asdict(moved))
        return moved


async def _move(source: Source, settings: Settings, target: Backend, say: Callable[[str], None]) -> Moved:
    file, store, ledger = source.store, Store(target, settings), Ledger(target, source.origin)
    if clashes := await clashes_of(source, store, ledger):
        more = [f"And {len(clashes) - MAX_CLASHES} more."] * (len(clashes) > MAX_CLASHES)
        raise FatalError("\n".join(["Nothing was copied.", *clashes[:MAX_CLASHES], *more]))
    try:
        rules = await sealed_rules(file.notify_rules, keyring := Keyring(settings.key_file))
    except SecretsError as error:
        raise FatalError(f"Nothing was copied. The notification rules cannot be encrypted: {error}.") from None
    if rules and not (is_right := await is_the_notifiers_key(keyring, store.notify_rules)):
        if is_right is not None:
            raise FatalError(
                f"Nothing was copied. The cluster's notifiers have another key than {settings.key_file}, "
                "and could not open the rules. Set EVERCRAWL_KEY_FILE to theirs."
            )
        say(f"No notifier has run in this cluster yet. It will need the key in {settings.key_file} for the rules.")
    await file.runs.cancel_open(INTERRUPTED)

    if ledger.has_earlier_copies:
        say("What an earlier copy of this file brought stays as the cluster has it now, edited or removed.")
    say("Copying the history.")
    for table in AS_THEY_ARE:
        await put_all(target, table, source.rows(table))
    await _copy_indexed_rows(source, store, target)
    await copy_shelves(source, target)
    say("Copying the catalogue.")
    await copy_catalog(source, store, target, ledger)
    await for_each(set(file.sites()) - source.left_out, store.add_site)  # the matcher now goes over them

    say("Copying the changes and the notification rules.")
    plan = await _log_plan(source, store, target, await cursors_of(file.notify_rules, rules))
    cursors = await copy_changes(source, target, plan)
    for rule in rules:
        if ledger.is_new(Kind.RULE, rule.name):
            await move_rule(rule, file.notify_rules, store.notify_rules, cursors.of)
            await ledger.note(Kind.RULE, [rule.name])

    await _copy_seeds(source, Kafka.of(settings), ledger)
    sites = [seed["site"] for seed in file.seeds.valid() if seed["site"] not in source.left_out]
    shops, products = len({*sites, *file.sites()} - source.left_out), sum(1 for _ in file.catalog.products())
    return Moved(len(sites), shops, products, len(rules), cursors.are_the_same)


async def _copy_seeds(source: Source, kafka: Kafka, ledger: Ledger) -> None:
    sent = []

    def new_seeds() -> Iterator[tuple[Seed, SeedPast]]:
        for seed, past in source.database.scheduler.seeds_with_their_past():
            if site_of(seed.url) not in source.left_out and ledger.is_new(Kind.SEED, seed_id := seed_id_of(seed)):
                sent.append(seed_id)
                yield seed, past

    send_restored(kafka, new_seeds())
    await ledger.note(Kind.SEED, sent)


async def _copy_indexed_rows(source: Source, store: Store, target: Backend) -> None:
    """The journal tells the index of an API that is running."""

    async def put_offer(row: StoredRow) -> None:
        await store.journal.put(Note(Subject.OFFER, (str(row.key[0]), str(row.key[-1])), row.stamp))
        await target.put(OFFERS, *row)

    async def put_pair(row: StoredRow) -> None:
        site, _, offer_id = str(row.key[1]).rpartition(" ")
        if site not in source.left_out:
            await store.journal.put(Note(Subject.PAIR, (str(row.key[0]), site, offer_id), row.stamp))
            await target.put(PRODUCT_MATCHES, *row)

    await for_each(source.rows(OFFERS), put_offer, AT_ONCE)
    await for_each(source.rows(PRODUCT_MATCHES), put_pair, AT_ONCE)


async def _log_plan(source: Source, store: Store, target: Backend, sent_up_to: list[str]) -> LogPlan:
    """That of the first try, even if the file has crawled on since."""
    key, has_rules = (_COPIES, f"log {source.origin}"), bool(await store.notify_rules.fetch_all())
    marks = Cells(target, SHELVES)
    if stored := marks.get(key):
        return LogPlan(**stored)
    plan = plan_for(source, await store.changes.fetch_head(), has_rules, sent_up_to)
    await marks.put(key, asdict(plan))
    return plan
