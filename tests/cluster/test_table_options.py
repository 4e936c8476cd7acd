import re

from docs.pages import ROOT
from evercrawl_core.contracts.bundled import SCHEMAS
from evercrawl_store.cassandra_installation import install_tables
from evercrawl_store.cassandra_session import connect, keyspace_of

STRATEGIES = {"Leveled": "Leveled", "Time windows": "TimeWindow", "Unified": "Unified", "Size-tiered": "SizeTiered"}
SECONDS = {"10 days": 864000, "1 day": 86400, "3 hours": 10800}


def documented():
    lines = (ROOT / "docs/cassandra-tables.md").read_text().splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:4]] for line in lines if line.startswith("| `")]
    return {
        name: (f"{STRATEGIES[strategy]}CompactionStrategy", SECONDS[grace])
        for names, strategy, grace in rows
        for name in re.findall(r"`(\w+)`", names)
    }


def test_each_table_states_its_options():
    text = re.sub(r"(?m)^--.*", "", "".join(file.read_text() for file in (SCHEMAS / "cql").glob("*.cql")))
    tables = [(re.search(r"TABLE (?:IF NOT EXISTS )?(\w+)", one)[1], one) for one in text.split(";") if "TABLE" in one]
    stated = {name for name, statement in tables if "compaction =" in statement and "gc_grace_seconds" in statement}
    assert stated == {name for name, _ in tables}


def test_the_options_are_as_documented_and_init_keeps_an_operators_own(cluster):
    def options():
        query = "SELECT table_name, compaction, gc_grace_seconds FROM system_schema.tables WHERE keyspace_name = %s"
        rows = session.execute(query, [keyspace.strip('"')])
        return {name: (compaction["class"].rpartition(".")[2], grace) for name, compaction, grace in rows}

    session, keyspace, expected = connect(cluster.settings, 30), keyspace_of(cluster.settings), documented()
    with session.cluster:
        found = options()
        assert found == dict.fromkeys(found, expected["offers"]) | expected
        session.execute(f"ALTER TABLE {keyspace}.seeds WITH gc_grace_seconds = 2000000", timeout=60)
        install_tables(cluster.settings, None, 60, print)
        assert options() == found | {"seeds": ("LeveledCompactionStrategy", 2000000)}
        session.execute(f"ALTER TABLE {keyspace}.seeds WITH gc_grace_seconds = {found['seeds'][1]}", timeout=60)
