"""Edits of the catalogue as programs send them: JSON, to the API or the topic, or Avro."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import uuid4

from evercrawl_core.catalog.fields import MAX_CODE
from evercrawl_core.catalog.prices import MAX_PRICE
from evercrawl_core.catalog.products import id_of_row, product_of
from evercrawl_core.contracts.records.catalog import CatalogEdit, Product
from evercrawl_core.errors import UnreadableRecordError
from evercrawl_core.seeds.validation import excerpt, json_entries

PRODUCTS_PER_EDIT = 500


@dataclass(frozen=True)
class EditFromText:
    edit: CatalogEdit
    faults: tuple[str, ...]


def edit_from_text(text: bytes) -> EditFromText:
    try:
        return edit_from_entries(json_entries(text))
    except ValueError as error:
        raise UnreadableRecordError(f"neither Avro nor JSON ({error})") from None


def edit_from_entries(entries: Sequence[object]) -> EditFromText:
    """Each is a product, or {"action": "remove", "id": ...}. Of those with one id, the last holds."""
    edits: dict[str, Product | None] = {}
    faults = []
    for index, entry in enumerate(entries):
        try:
            action = entry.get("action") if isinstance(entry, Mapping) else None
            if action is None:
                product = product_of(entry)
                edits[product.id] = product
            elif str(action).lower() == "remove" and (product_id := id_of_row(entry)):
                edits[product_id] = None
            else:
                raise ValueError('action: the only one is "remove", with an id')
        except ValueError as error:
            faults.append(f"entry {index}, {error}")
    removed = [product_id for product_id, product in edits.items() if product is None]
    return EditFromText(CatalogEdit(None, list(filter(None, edits.values())), removed), tuple(faults))


def edits_for(products: Sequence[Product], removed: Sequence[str]) -> Iterator[CatalogEdit]:
    """In parts that a record can hold. There is always one, so that there is a receipt to wait for."""
    for start in range(0, len(removed), PRODUCTS_PER_EDIT):
        yield CatalogEdit(uuid4().hex, removed=list(removed[start : start + PRODUCTS_PER_EDIT]))
    for start in range(0, len(products) or not removed, PRODUCTS_PER_EDIT):
        yield CatalogEdit(uuid4().hex, list(products[start : start + PRODUCTS_PER_EDIT]))


def is_product_id(text: str) -> bool:
    return 0 < len(text) <= MAX_CODE and text.encode(errors="ignore").decode() == text


def fault_of(product: Product) -> str | None:
    """What Avro lets through, and the store or a comparison could not take."""
    if not is_product_id(product.id):
        return f"id: {excerpt(product.id)} must have 1 to {MAX_CODE} characters"
    amounts = (product.price, product.quantity.amount if product.quantity else None)
    if not all(one is None or (one.is_finite() and 0 <= one < MAX_PRICE) for one in amounts):
        return f"price: that of {excerpt(product.id)}, or its quantity, is out of range"
    return None
