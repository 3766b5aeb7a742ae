"""The docs against the real command line. tests/trike/test_whole_loop.py runs the tutorial."""

import re

import pytest
import typer

from tests.manual import PAGES, ROOT, commands_in
from trike.cli import app

COMMANDS = typer.main.get_command(app).commands
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def options_of(name):
    return {word for param in COMMANDS[name].params for word in param.opts if word[:2] == "--"}


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)$", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@every_page
def test_commands_in_blocks_parse(page):
    for name, *arguments in commands_in(page):
        is_synopsis = any("[" in word for word in arguments)
        if not is_synopsis:
            COMMANDS[name].make_context(name, arguments)


@every_page
def test_commands_and_their_options_exist(page):
    for name, *arguments in commands_in(page) + commands_in(page, inline=True):
        assert options_in(" ".join(arguments)) <= options_of(name) | {"--help"}


@every_page
def test_links_resolve(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text_of(page)):
        path, _, anchor = target.partition("#")
        linked = page.parent / path if path else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors_of(linked), target


@every_page
def test_nothing_is_installed_by_the_projects_name(page):
    assert not re.search(r"trike\[|pip install\W+trike", text_of(page))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_lists_exactly_the_options_of_each_command(name):
    section = text_of(ROOT / "docs" / "commands.md").split(f"## trike {name}\n")[1]
    listed = re.split(r"\n- |\n\n", section.split("- Options:")[1])[0]
    assert options_in(listed) == options_of(name)


def test_the_readme_links_every_page():
    readme = text_of(ROOT / "README.md")
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in readme] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*$", text_of(ROOT / "README.md"), re.MULTILINE)
    assert command in text_of(ROOT / ".ci" / "run")
