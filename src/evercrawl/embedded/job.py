"""One `crawl` command: a run for each of its seeds, remembered until the results have been handed over."""

from evercrawl.embedded.database import Database
from evercrawl_core.contracts.records.seeds import Action, Seed, SeedCommand
from evercrawl_core.seeds.validation import seed_id_of
from evercrawl_core.web.urls import digest
from evercrawl_fetcher.service import Browser
from evercrawl_store.documents import Document


class Job:
    """The same seeds resume it, even where some of their runs had ended before the kill."""

    def __init__(self, database: Database, seed_ids: list[str]) -> None:
        self._database = database
        self._db = database.file.db
        self._scheduler = database.scheduler
        self._name = digest(*sorted(seed_ids))
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS jobs "
            "(job TEXT, seed_id TEXT, run_id TEXT, site TEXT, PRIMARY KEY (job, seed_id))"
        )
        self._run_ids: dict[str, str] = dict(
            self._db.execute("SELECT seed_id, run_id FROM jobs WHERE job = ?", [self._name])
        )
        self._unstarted = {seed_id: None for seed_id in seed_ids if seed_id not in self._run_ids}
        self.is_resumed = bool(self._run_ids)
        self._wanted: set[str] = set()
        self._scheduler.seeds.on_restart = self._await_another_run

    @property
    def run_ids(self) -> list[str]:
        return list(dict.fromkeys(self._run_ids.values()))

    @property
    def browser(self) -> Browser:
        """Where a seed is known to need one, a browser that cannot start stops the command before it crawls."""
        rows = map(self._scheduler.seeds.find, [*self._unstarted, *self._run_ids])
        return Browser.AT_ONCE if any(row and row.seed.render for row in rows) else Browser.WHEN_NEEDED

    def put(self, seed: Seed) -> None:
        self._scheduler.submit(seed)
        row = self._scheduler.seeds.find(seed_id_of(seed))
        run = row and self._scheduler.state.run_of(row)
        if row and row.seed_id in self._unstarted and (not run or run.cancelled):
            self._scheduler.submit(SeedCommand(Action.RESUME, row.seed_id))
            self._scheduler.submit(SeedCommand(Action.RUN, row.seed_id))

    def is_done(self) -> bool:
        """Also notes the runs that have opened, and keeps the scheduler to this job's seeds."""
        for seed_id in list(self._unstarted):
            row = self._scheduler.seeds.find(seed_id)
            run = row and self._scheduler.state.run_of(row)
            if not (row and self._scheduler.will_run(row)):
                del self._unstarted[seed_id]  # another command has removed, paused or cancelled it
            elif run and not run.cancelled:
                del self._unstarted[seed_id]
                self._run_ids[seed_id] = run.run_id
                self._db.execute("INSERT INTO jobs VALUES (?, ?, ?, ?)", (self._name, seed_id, run.run_id, run.site))
        running = {seed_id for seed_id, run_id in self._run_ids.items() if run_id in self._scheduler.state.runs}
        before, self._wanted = self._wanted, running | set(self._unstarted)
        if not self._wanted <= before:
            self._scheduler.want(lambda seed_id: seed_id in self._wanted)
        return not self._wanted

    def start_over(self) -> None:
        """Cancels what a killed command left open. Nothing is out, so those runs end at the next turn."""
        self._db.execute("DELETE FROM jobs WHERE job = ?", [self._name])
        self._unstarted |= dict.fromkeys(self._run_ids)
        self._run_ids, self.is_resumed = {}, False
        for row in filter(None, map(self._scheduler.seeds.find, self._unstarted)):
            if self._scheduler.state.run_of(row):
                self._scheduler.submit(SeedCommand(Action.CANCEL, row.seed_id))
                self._scheduler.submit(SeedCommand(Action.RUN, row.seed_id))

    def _await_another_run(self, seed_id: str) -> None:
        """A seed starts afresh when another leaves the run that they shared."""
        if self._run_ids.pop(seed_id, None):
            self._db.execute("DELETE FROM jobs WHERE job = ? AND seed_id = ?", (self._name, seed_id))
            self._unstarted[seed_id] = None

    def stored_runs(self) -> list[Document]:
        sites = dict(self._db.execute("SELECT run_id, site FROM jobs WHERE job = ?", [self._name]))
        return [run for run_id in self.run_ids if (run := self._database.store.runs.get(sites[run_id], run_id))]

    def forget(self) -> None:
        with self._db:
            self._db.execute("DELETE FROM jobs WHERE job = ?", [self._name])
