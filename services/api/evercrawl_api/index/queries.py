"""What each list selects from the index."""

from collections.abc import Collection

from evercrawl_api.index.selection import WINDOW, Conditions, Selection
from evercrawl_api.index.tables import IN_LIST, Tables, as_list
from evercrawl_api.index.words import gram_query, query_words
from evercrawl_matching.price_comparison import Standing

MAX_SORTED = 20_000  # a search that finds more walks the sorted offers, where it soon has a page


def offers(tables: Tables, order: str, site: str | None, query: str, ids: Collection[str] | None) -> Selection:
    selection = Selection("offers", "site", order, filters=_having_words(query))
    if site:
        selection.scope.add("site = ?", site)
    numbers = None
    if ids is not None:
        numbers = tables.read(f"SELECT number FROM offers WHERE id {IN_LIST}", as_list(ids))
    elif terms := gram_query(query_words(query)):
        found = tables.read("SELECT rowid FROM grams WHERE grams MATCH ? LIMIT ?", terms, MAX_SORTED + 1)
        numbers = found if len(found) <= MAX_SORTED else None
    if numbers is not None:
        selection.filters.add(f"number {IN_LIST}", as_list(number for (number,) in numbers))
        selection.is_few = True
    return selection


def products(order: str, query: str, standing: Standing | None = None, site: str | None = None) -> Selection:
    selection = Selection("products", "id", order, filters=_having_words(query))
    if standing:
        selection.filters.add("+standing = ?", standing)
    if site:
        selection.filters.add(f"instr({'cheaper_sites' if standing == Standing.UNDERCUT else 'sites'}, ?)", f" {site} ")
    return selection


def totals(tables: Tables) -> dict[str, int]:
    rows = tables.read("SELECT standing, count(*), sum(in_review) FROM products GROUP BY standing")
    counts = dict.fromkeys(Standing, 0) | {standing: count for standing, count, _ in rows if standing}
    return {"products": sum(counts.values()), **counts, "in_review": sum(waiting or 0 for *_, waiting in rows)}


def pairs(statuses: list[str], site: str | None, product_id: str | None) -> Selection:
    selection = Selection("pairs", "site", "product", "offer")
    if len(statuses) == 1:
        selection.scope.add("status = ?", *statuses)
    else:
        selection.filters.add(f"+status {IN_LIST}", as_list(statuses))
    if product_id:
        selection.scope.add("product = ?", product_id)
    if site:
        selection.filters.add("site = ?", site)
    selection.filters.add("EXISTS (SELECT 1 FROM products WHERE id = product)")
    return selection


def shared_codes(tables: Tables, after: str, count: int) -> tuple[list[str], set[tuple[str, str]], str | None]:
    """The next codes that may be in several shops, the offers that bear on them, and how far it has looked."""
    last = tables.read(f"SELECT code FROM codes WHERE code > ? ORDER BY code LIMIT 1 OFFSET {WINDOW // 4}", after)
    end = last[0][0] if last else None
    query = (
        "SELECT DISTINCT code FROM codes own WHERE code > ? AND code <= ? AND EXISTS ("
        "SELECT 1 FROM codes sibling JOIN codes other ON other.code = sibling.code "
        "WHERE sibling.offer = own.offer AND other.site != own.site) ORDER BY code LIMIT ?"
    )
    codes = [code for (code,) in tables.read(query, after, end or "\U0010ffff", count)]
    of_these = f"SELECT code FROM codes WHERE offer IN (SELECT offer FROM codes WHERE code {IN_LIST})"
    names = set(tables.read(f"SELECT site, offer FROM codes WHERE code IN ({of_these})", as_list(codes)))
    return codes, names, codes[-1] if len(codes) == count else end


def _having_words(query: str) -> Conditions:
    conditions, words = Conditions(), query_words(query)
    for word in words:
        conditions.add("instr(words, ?)", word)
    if query.strip() and not words:  # only punctuation
        conditions.add("0")
    return conditions
