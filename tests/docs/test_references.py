"""What the pages refer to exists: commands, files and headings."""

import shlex
from urllib.parse import urlsplit

import pytest

from docs.command_line import MAIN, mistake_in
from docs.pages import PAGES, ROOT, anchors_of, inline_code_of, links_of


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_the_text_parse(page):
    """With or without the leading `evercrawl`."""
    commands = [code for code in inline_code_of(page) if code.split()[0] in ("evercrawl", *MAIN.commands)]
    mistakes = {code: mistake_in(shlex.split(code)[code.startswith("evercrawl") :]) for code in commands}
    assert {code: mistake for code, mistake in mistakes.items() if mistake} == {}


@pytest.mark.parametrize("wrong", ["crawls", "seeds drop", "export --histor", "run parser", "changes --kind rise"])
def test_a_wrong_command_is_noticed(wrong):
    assert mistake_in(wrong.split())


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    def resolves(link):
        target = ((ROOT / page).parent / link.path).resolve() if link.path else ROOT / page
        return target.exists() and (not link.fragment or link.fragment in anchors_of(target))

    assert [link.geturl() for link in map(urlsplit, links_of(page)) if not link.scheme and not resolves(link)] == []


def test_the_index_and_the_readme_link_every_page():
    for index in (ROOT / "README.md", ROOT / "docs/README.md"):
        linked = {(index.parent / urlsplit(link).path).resolve() for link in links_of(index)}
        assert {page for page in PAGES if ROOT / page not in linked} <= {"README.md", "docs/README.md"}
