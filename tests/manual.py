"""What the docs show."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]

_ON_A_LINE = re.compile(r"^ *trike (.+)$", re.MULTILINE)
_BLOCKS = re.compile(r"^```sh\n.*?^```|^ {4}trike [^\n]*", re.MULTILINE | re.DOTALL)
_INLINE = re.compile(r"`trike ([a-z][^`]*)`")


def commands_in(page, *, inline=False):
    """The arguments of each `trike` command in the page's code blocks, or in its sentences."""
    text = page.read_text(encoding="utf-8")
    found = (
        _INLINE.findall(text) if inline else _ON_A_LINE.findall("\n".join(_BLOCKS.findall(text)))
    )
    return [shlex.split(command, comments=True) for command in found]
