"""One validation: a signature in one cohort, for one endpoint."""

from vesica.blocks import Block, Query, Run, Section, Text
from vesica_plugins.signatures.scoring import first_few
from vesica_plugins.validation_report import charts, tables
from vesica_plugins.validation_report.charts import Head
from vesica_plugins.validation_report.words import ENDPOINT_NAMES


def cohort_section(head: Head, query: Query) -> Section:
    cohort, endpoint, signature = head["cohort"], head["endpoint"], head["signature"]
    run = Run(head["run_id"], "validate", cohort, endpoint, signature, head["variant"], {}, query)
    blocks: list[Block] = [
        _summary(head),
        *tables.patients(run),
        *tables.estimates(run),
        charts.kaplan_meier(run, head),
        charts.roc(run, head),
        charts.incidence(run),
        tables.groups(run, head["reference_group"]),
        *charts.absolute_risks(run, head),
        *([] if head["kind"] == "grouping" else [charts.risk_plot(run, head)]),
        charts.chance(run, head),
        tables.cox_models(run),
        charts.nomogram(run),
        charts.subgroups(run),
    ]
    labels = ", ".join(
        filter(None, ["simulated" * head["is_simulated"], head["role"], run.variant])
    )
    title = f"{signature} in {cohort}, {ENDPOINT_NAMES[endpoint]} ({labels})"
    return Section(title, blocks, anchor=f"run-{run.run_id}")


def _summary(head: Head) -> Text:
    summary = f"{head['n']:,} patients ({head['setting']}), {head['events']:,} events."
    if head["missing_genes"]:
        summary += f" A partial score, without {first_few(head['missing_genes'].split(', '))}."
    if head["note"]:
        summary += f" Note that {head['note']}."
    return Text(summary)
