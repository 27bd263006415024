"""Each command that the manual shows exists, and takes the flags that it is shown with."""

import re
import shlex

import pytest
import typer
from typer.core import TyperGroup

from tests.manual.test_pages import PAGES
from vesica.cli import app

OF_THE_EXAMPLE_PLUGIN = ["run", "gene-mean"]


def commands(page):
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), flags=re.M | re.S):
        lines = block.replace("\\\n", " ")
        for found in re.finditer(
            r"(?:^|&& )vesica ((?:\"[^\"]*\"|'[^']*'|[^\n#&>|])*)", lines, re.M
        ):
            words = shlex.split(found[1])
            if words[:2] != OF_THE_EXAMPLE_PLUGIN and "[options]" not in words:
                yield words


@pytest.mark.parametrize(
    "words", [words for page in PAGES for words in commands(page)], ids=" ".join
)
def test_the_command_parses(words):
    command = typer.main.get_command(app)
    while isinstance(command, TyperGroup):
        _, command, words = command.resolve_command(typer.Context(command), words)
    command.make_context(None, words)
