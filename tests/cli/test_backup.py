"""What docs/backup.md promises of one machine."""

import re
import subprocess
import sys

from docs.pages import blocks_of
from support.command import eventually, prices


def test_a_backup_from_the_middle_of_a_run_goes_on_with_it(machine, new_shop):
    shop, folder = new_shop().stock(12), machine.folder
    program = re.search(r'python -c "(.*)"', blocks_of("docs/backup.md")[0].code)[1]
    machine("seeds", "add", shop.url, "--rate", 0.5)
    with machine.serving():
        eventually(lambda: machine.peek_runs(shop))
        subprocess.run([sys.executable, "-c", program], cwd=folder, check=True)
    for file in folder.glob("evercrawl.db*"):
        file.unlink()
    (folder / "backup.db").rename(folder / "evercrawl.db")

    machine("seeds", "add", shop.url, "--rate", 200)
    assert [run["state"] for run in machine.run_due_seeds(shop)] == ["complete"]
    assert prices(machine.export(shop)) == shop.prices
