"""Write docs/analyses.md from the registry: each analysis and study, its options and its tables."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markdown_table import table

from vesica import registry
from vesica.analysis import Analysis
from vesica.cli.registered import group_of

PAGE = Path(__file__).parents[1] / "docs" / "analyses.md"
OPENING = """# Analyses

`make docs` writes this page from the registry; do not edit it. [Methods](methods.md) has the
conventions, and [Explaining](explaining.md) and [Studies](studies.md) the usual chains.

```sh
vesica run NAME --cohort COHORT [options]    # in Python: warehouse.run(NAME, COHORT, **options)
vesica study NAME [options]
```

Each also takes [`--where`](operations.md#choosing-patients), and
[`--jobs` and `--scheduler`](operations.md#more-cores-and-more-machines). An option marked `,…`
takes several values, with commas or by repeating the flag. A switch is turned off by `--no-…`."""
KINDS = {
    "cohort": "Runs on each `--cohort` by itself.",
    "pooled": "Takes several cohorts at once: all, unless `--cohort` names some.",
    "workflow": "Runs other analyses, each as a run of its own.",
    "reference": "Reads no cohort.",
}
SWITCHES = {"True": "on", "False": "off"}
EVERYWHERE = {"--cohort", "--where", "--jobs", "--scheduler"}


def page() -> str:
    analyses, studies = _built_in(registry.analyses()), _built_in(registry.studies(), "study:")
    both = analyses | studies
    index = (
        [f"[`{name}`](#{name.replace(':', '-')})", found.description.partition("\n")[0]]
        for name, found in both.items()
    )
    parts = [OPENING, table(["name", "does"], index)]
    for name, found in both.items():
        parts += _entry(name, found)
    tables = {each.name: each.description for found in both.values() for each in found.tables}
    parts += [
        "## Result tables",
        "Each has `cohort`, `variant` and `run_id`, and a comment on every column:"
        " see [the schema](schema.md#results).",
        table(["table", "holds"], ([f"`{name}`", tables[name]] for name in sorted(tables))),
    ]
    return "\n\n".join(parts).replace("study:", "study ") + "\n"


def _built_in(modules: dict[str, str], prefix: str = "") -> dict[str, Analysis]:
    """Another package's plugins, where some are installed, stay off the page."""
    names = (prefix + name for name, at in modules.items() if at.startswith("vesica_plugins."))
    return {name: registry.load_analysis(name) for name in names}


def _entry(name: str, analysis: Analysis) -> Iterator[str]:
    yield f"## {name}"
    yield re.sub(r"^  (?=\S)", "    ", analysis.description, flags=re.MULTILINE)
    _, command, _ = group_of(dict)().resolve_command(None, [name])
    if options := [_option(flag) for flag in command.params if flag.opts[0] not in EVERYWHERE]:
        yield table(["option", "default", "meaning"], options)
    written = ", ".join(f"`{each.name}`" for each in analysis.tables)
    yield KINDS[analysis.kind] + f" Writes {written}." * bool(written)


def _option(flag: Any) -> list[str]:
    """As `--help` shows it."""
    note = re.search(r" ?\[(?:default: (.*)|(required))\]$", flag.help)
    default = "" if not note else note[2] or SWITCHES.get(note[1], f"`{note[1]}`")
    usage = " ".join(filter(None, [flag.opts[0], flag.metavar]))
    return [f"`{usage}`", default, flag.help[: note.start()] if note else flag.help]


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
