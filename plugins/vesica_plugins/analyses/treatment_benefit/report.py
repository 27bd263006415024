"""The figures of treatment benefit: the curves in each class, and the effects side by side."""

from collections.abc import Iterator
from functools import partial

from vesica.blocks import Block, Chart, Run
from vesica_plugins.classifiers.curves import draw_survival_panels, survival_inches
from vesica_plugins.figures.forest import forest, forest_inches
from vesica_plugins.figures.survival import p_label

from .tables import TREATMENT_EFFECTS

_PATIENTS = """select p.label as panel, e.p_value, p.endpoint, p.days, p.event,
  case when p.is_treated then 'treated' else 'not treated' end as label
from treatment_patients as p
join treatment_effects as e using (run_id, label)
where run_id = {run_id}
order by e.position"""
_EFFECTS = """label, hazard_ratio, ci_low, ci_high,
  concat(treated, ' of ', n, ' treated; ', events, ' events') as note"""


def figures(run: Run) -> Iterator[Block]:
    tests = run.query(run.select(TREATMENT_EFFECTS, "interaction_p"))["interaction_p"]
    interaction = "cannot be tested" if tests[0] is None else f"has {p_label(tests[0])}"
    yield Chart(
        f"{run.name}: survival in each class",
        _PATIENTS.format(run_id=run.run_id),
        draw_survival_panels,
        "A p below 0.05 in one class and above it in another does not show that they differ.",
        inches=survival_inches(len(tests)),
    )
    yield Chart(
        f"{run.name}: the effect in each class",
        run.select(TREATMENT_EFFECTS, _EFFECTS, order_by="position"),
        partial(forest, x_label="Hazard ratio, treated against not"),
        f"The interaction {interaction}. Unless treatment was randomised, who was chosen for it"
        " may explain any effect.",
        inches=forest_inches(len(tests)),
    )
