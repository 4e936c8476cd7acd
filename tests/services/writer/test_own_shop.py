"""Naming another shop as one's own makes the earlier one a competitor again."""

import asyncio
from pathlib import Path
from unittest.mock import AsyncMock, patch

import pytest

from evercrawl_core.catalog.comparing import LeftOut
from evercrawl_core.contracts.records.matches import OwnShop
from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.name_journal import Followed
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store
from evercrawl_store.tables import JOURNAL
from evercrawl_writer.catalog.own_shop import OwnShopCopy


def test_a_running_api_hears_of_it_though_the_writer_died_before_its_note():
    backend, settings, followed = SqliteBackend(Path(":memory:"), create=True), Settings(), Followed()
    catalog, put = Store(backend, settings).catalog, backend.put

    def obey():
        asyncio.run(OwnShopCopy(Store(backend, settings), AsyncMock()).obey(OwnShop("new.example", "1", is_own=True)))

    async def die_at_a_note(table, *row):
        if table is JOURNAL:
            raise UnavailableError("down")
        await put(table, *row)

    asyncio.run(catalog.leave_out("old.example", LeftOut.OWN_SHOP))
    assert followed.current(catalog.left_out_journal, catalog.left_out_sites) == {"old.example": LeftOut.OWN_SHOP}
    with patch.object(backend, "put", die_at_a_note), pytest.raises(UnavailableError):
        obey()
    obey()
    assert followed.current(catalog.left_out_journal, catalog.left_out_sites) == {}
