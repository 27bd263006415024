"""The cookbook's queries, on each size's own cohort."""

import re
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import ROOT
from benchmarks.sweep.job import Job, Setting
from vesica.api.warehouse import Warehouse


def cookbook() -> dict[str, str]:
    """Each question's query."""
    page = (ROOT / "docs" / "cookbook.md").read_text(encoding="utf-8")
    return dict(re.findall(r"### (.*?)\n.*?```sql\n(.*?)```", page, re.DOTALL))


def queries(setting: Setting) -> Iterator[Job]:
    for question, text in cookbook().items():
        query = text.replace("'demo-tcga'", f"'{setting.cohort}'")
        yield Job(question, ["sql", query], partial(Warehouse.query, sql=query))
