"""What a load brought in and left out, read from the marts that analyses read."""

from dataclasses import dataclass
from typing import Any

from psycopg.rows import dict_row

from vesica.db.connection import Connection
from vesica.vocabulary import CLINICAL_COLUMNS

Row = dict[str, Any]
_EXAMPLES, _REASONS = 3, 20
_ADJUSTED = {"age": {"age"}, "stage": {"stage", "t_stage"}}


@dataclass(frozen=True)
class Account:
    overview: Row
    tissues: list[Row]
    layers: list[Row]
    endpoints: list[Row]
    left_out: list[Row]
    shared: list[Row]
    fields: dict[str, int]  # the patients with a value, for each clinical field that any has

    def lines(self) -> list[str]:
        whole = self.overview
        tissues = ", ".join(f"{row['samples']:,} {row['tissue']}" for row in self.tissues)
        simulated = " (simulated)" if whole["is_simulated"] else ""
        lines = [
            f"{whole['cohort']}{simulated}: {whole['title']}",
            f"  {whole['patients']:,} patients, {whole['samples']:,} samples ({tissues})",
            *(f"  {_layer(row)}" for row in self.layers),
        ]
        if whole["sequenced"]:
            lines.append(f"  mutations: {whole['mutations']:,} in {whole['sequenced']:,} samples")
        if whole["segmented"]:
            lines.append(f"  segments: {whole['segmented']:,} samples")
        lines += [
            f"  {row['endpoint']}: {row['patients']:,} analysable patients,"
            f" {row['events']:,} events"
            for row in self.endpoints
        ]
        lines += self._clinical()
        lines += [f"  shares {r['patients']:,} patients with {r['other']}" for r in self.shared]
        if self.left_out:
            lines += ["  left out (see `exclusions`):", *map(_left_out, self.left_out[:_REASONS])]
        if len(self.left_out) > _REASONS:
            lines.append(f"    and for {len(self.left_out) - _REASONS} more reasons")
        return lines

    def _clinical(self) -> list[str]:
        """A column under an unusual name is not taken as a field, which only this shows."""
        known = ", ".join(f"{field} {patients:,}" for field, patients in self.fields.items())
        lines = [f"  clinical fields, with their patients: {known}"] if known else []
        absent = [field for field, either in _ADJUSTED.items() if not either & self.fields.keys()]
        if absent and self.endpoints:
            lines.append(
                f"  no {' or '.join(absent)} to adjust a verdict for;"
                f' if a column holds it, add --column "{absent[-1]}=COLUMN"'
            )
        return lines


def _layer(row: Row) -> str:
    noun = "genes" if row["layer"] in ("expression", "copy_number") else "features"
    line = f"{row['layer']}: {row['features']:,} {noun} × {row['samples']:,} samples, {row['unit']}"
    if noun == "genes":
        line += f"; from {row['source_features']:,} rows"
        if row["catalogued"] is None:
            return line + "; symbols as typed until `vesica load reference`"
        return line + f"; {row['catalogued']:,} mapped to the gene catalogue"
    return line


def _left_out(row: Row) -> str:
    what = row["kind"].replace("row", "item") + ("" if row["items"] == 1 else "s")
    scope = f" ({row['endpoints']})" if row["endpoints"] else ""
    examples = ", ".join(row["examples"]) + (", …" if row["items"] > _EXAMPLES else "")
    return f"    {row['items']:,} {what}{scope}: {row['reason']} [{examples}]"


def account(db: Connection, cohort: str) -> Account:
    def rows(query: str) -> list[Row]:
        with db.cursor(row_factory=dict_row) as cursor:
            return cursor.execute(query, {"cohort": cohort}).fetchall()

    counts = ", ".join(f"count({field}) as {field}" for field in CLINICAL_COLUMNS)
    [filled] = rows(f"select {counts} from marts.clinical where cohort = %(cohort)s")
    return Account(
        rows("select * from marts.cohort_overview where cohort = %(cohort)s")[0],
        rows(
            """select tissue, count(*) as samples from marts.samples where cohort = %(cohort)s
            group by 1 order by 2 desc, 1"""
        ),
        rows(
            "select * from marts.layers where cohort = %(cohort)s order by layer <> 'expression', 2"
        ),
        rows(
            "select * from marts.endpoints where cohort = %(cohort)s order by endpoint <> 'os', 2"
        ),
        rows(
            f"""with counted as (
                select kind, reason, endpoint, count(*) as items,
                    (array_agg(item order by item))[:{_EXAMPLES}] as examples
                from marts.exclusions where cohort = %(cohort)s group by 1, 2, 3)
            select kind, reason, items, examples,
                string_agg(endpoint, ', ' order by endpoint) as endpoints
            from counted group by 1, 2, 3, 4
            order by array_position(array['patient', 'sample', 'feature'], kind), 3 desc, 2, 5"""
        ),
        rows(
            """select other_cohort as other, count(distinct patient) as patients
            from marts.shared_patients where cohort = %(cohort)s group by 1 order by 1"""
        ),
        {field: patients for field, patients in filled.items() if patients},
    )
