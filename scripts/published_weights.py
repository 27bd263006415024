"""Write the published signatures' weights as a dbt model. Run it after changing one of them."""

import json
from pathlib import Path

from vesica.blocks import literal
from vesica.models import FrozenModel
from vesica_plugins.plugin import vesica_signatures
from vesica_plugins.signatures.signature import Signature

MODEL = Path(__file__).parents[1] / "dbt_project/models/marts/signatures/published_weights.sql"
TEMPLATE = """-- Written by scripts/published_weights.py from the JSON files. Do not edit.
select
    signature, kind, transform, unit::text, position, gene, other_gene::text,
    weight::double precision, mean::double precision, sd::double precision
from (values
{}
) as terms (signature, kind, transform, unit, position, gene, other_gene, weight, mean, sd)
"""


def model_sql() -> str:
    rows = []
    for path in sorted(vesica_signatures()):
        signature = Signature.from_model(FrozenModel(path.stem, json.loads(path.read_bytes())))
        for position, term in enumerate(signature.terms):
            row = (signature.name, signature.kind, signature.transform, signature.unit, position)
            cells = map(_cell, (*row, term.gene, term.other, term.weight, term.mean, term.sd))
            rows.append(f"    ({', '.join(cells)})")
    return TEMPLATE.format(",\n".join(rows))


def _cell(value: str | float | None) -> str:
    return "null" if value is None else literal(value) if isinstance(value, str) else repr(value)


if __name__ == "__main__":
    MODEL.write_text(model_sql(), encoding="utf-8")
