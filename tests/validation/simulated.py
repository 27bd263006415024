"""Small simulated cohorts in memory, and the steps of a validation without a database."""

from dataclasses import replace

import numpy as np
import polars as pl

from vesica.cohort import Cohort
from vesica.layer import Layer
from vesica.library import Library
from vesica.matrix import Matrix
from vesica.on_demand import OnDemand
from vesica_plugins.analyses.validate import validate
from vesica_plugins.analyses.verdict import verdict
from vesica_plugins.signatures.signature import Signature, Term, Training
from vesica_plugins.validation.tables import VALIDATION
from vesica_plugins.validation.verdict_tables import VERDICTS

PLANTED = {"G0": 0.5, "G1": -0.4, "G2": 0.3}
ELSEWHERE = Training()


def cohort_of(
    name, days, event, genes=None, *, unit="log2", keys=None, competing=False, **clinical
):
    patients = [f"{name}-{i}" for i in range(len(days))]
    outcome = {
        "days": np.asarray(days, float),
        "event": np.asarray(event, bool),
        "competing": competing,
    }
    layers = {}
    if genes:
        values = np.array(list(genes.values()), np.float32)
        layers["expression"] = Layer(Matrix(list(genes), patients, values), unit)
    rows = pl.DataFrame({"patient": patients, "sample": patients, **clinical})
    return Cohort(
        name,
        rows,
        survival=pl.DataFrame({"patient": patients, "endpoint": "os", **outcome}),
        layers=layers,
        frames={
            "clinical": rows,
            "patient_keys": pl.DataFrame({"patient": patients, "key": keys or patients}),
        },
    )


def simulate(name, seed, n=150, *, effects=PLANTED, mixed=False, genes=100, **more):
    """Age and stage matter too. In a mixed cohort, every gene and the hazard track the setting."""
    random = np.random.default_rng(seed)
    values = {f"G{i}": row for i, row in enumerate(random.normal(8, 1, (genes, n)))}
    age, stage = random.normal(68, 9, n).round(), random.integers(3, size=n)
    is_invasive = random.random(n) < (0.5 if mixed else 1)
    log_hazard = 0.03 * (age - 68) + 0.4 * (stage - 1) + 1.5 * (is_invasive - 1)
    log_hazard += sum(weight * (values[gene] - 8) for gene, weight in effects.items())
    death, leaving = random.exponential(1200 / np.exp(log_hazard)), random.uniform(100, 3000, n)
    return cohort_of(
        name,
        10 * np.ceil(np.minimum(death, leaving) / 10),
        death < leaving,
        {gene: row + 1.5 * (is_invasive - 1) for gene, row in values.items()},
        age=age,
        stage=np.array(["II", "III", "IV"])[stage],
        setting=np.where(is_invasive, "mibc", "nmibc"),
        **more,
    )


def signature_of(weights, name="sig", training=ELSEWHERE, **more):
    terms = [
        Term(gene=key, weight=w)
        if isinstance(key, str)
        else Term(gene=key[0], other=key[1], weight=w)
        for key, w in weights.items()
    ]
    kind = "pairs" if terms[0].other else "linear"
    return Signature(name=name, title=name, kind=kind, terms=terms, training=training, **more)


class Memory:
    """Keeps results as the runner does, so that later analyses can read them."""

    def __init__(self, cohorts, *signatures):
        self.library = Library(models={s.name: s.to_model() for s in signatures})
        self.runs, self.count = {}, 0
        for cohort in cohorts:
            read = self._reader(cohort.name)
            self.library.cohorts[cohort.name] = replace(
                cohort, library=self.library, read_results=read
            )

    def _reader(self, cohort):
        def read(table, equal_to):
            frames = [tables[table] for key, tables in self.runs.items() if key[0] == cohort]
            return pl.concat([pl.DataFrame(schema=table.schema), *frames]).filter(**equal_to)

        return read

    def validate(self, cohort, signature="sig", **options):
        result = validate(self.library.cohort(cohort), signature=signature, **options)
        self.count += 1
        run = {"cohort": cohort, "endpoint": "os", "variant": result.variant, "run_id": self.count}
        tables = OnDemand(result.tables, lambda table: table.conform(result.tables[table], **run))
        self.runs[cohort, signature, result.variant] = tables
        return tables

    def verdict(self, signature="sig"):
        result = verdict(list(self.library.cohorts.values()), signature=signature)
        return {table: table.conform(rows) for table, rows in result.tables.items()}

    def verdicts(self, signature="sig", **options):
        for cohort in self.library.cohorts:
            self.validate(cohort, signature, **options)
        return self.verdict(signature)[VERDICTS].to_dicts()


def metric(tables, name, horizon=None):
    """The one row of that metric."""
    rows = tables[VALIDATION].filter(metric=name)
    (row,) = (rows.filter(horizon_days=horizon) if horizon else rows).to_dicts()
    return row
