"""A seed's name and tags are for people, and change no crawl."""

from evercrawl_files.seed_files import parse_seed_file


def test_seeds_with_other_labels_share_a_run_and_new_labels_start_none(machine, new_shop):
    shop = new_shop().stock(2)
    options = ("--rate", 100, "--cookie", "currency=EUR")
    machine("seeds", "add", shop.url, "--id", "a", "--name", "Acme", "--tag", "DE, Rival", "--tag", "de", *options)
    table = f"id,url,rate,cookies,Name,Tags\nb,{shop.url}c/0,100,currency=EUR,Bolt,x;Y\n"
    machine("seeds", "apply", "-", input=table)
    (run,) = machine.run_due_seeds(shop)
    before = machine.seeds()
    assert sorted(run["seeds"]) == ["a", "b"]
    assert [(seed["name"], seed["tags"]) for seed in before.values()] == [
        ("Acme", ["de", "rival"]),
        ("Bolt", ["x", "y"]),
    ]

    renamed = table.replace("Bolt,x;Y", "Bolt & Co,")
    assert " changed " in machine("seeds", "apply", "-", "--dry-run", input=renamed).stdout
    machine("seeds", "apply", "-", input=renamed)
    after = machine.seeds()["b"]
    assert after == before["b"] | {"name": "Bolt & Co", "tags": [], "applied": after["applied"], "next_run_at": None}
    listed = machine("seeds", "list").stdout
    assert "Bolt & Co" in listed and "de,rival" in listed


def test_a_poor_name_costs_no_seed():
    told = []
    rows = b"url,name\na.example,#N/A\nb.example,Caf\xe9\nb.example,Again\nc.example," + b"x" * 300
    assert [entry.command.name for entry in parse_seed_file(rows, told.append)] == [None, "Caf\ufffd", "x" * 200]
    assert "line 3 holds bytes that are not UTF-8" in told[0]
