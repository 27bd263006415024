"""Gene sets of the simulation's own modules, named so that they never stand in for real ones."""

import polars as pl

from vesica.dataset import Resource
from vesica_etl.simulate.biology import genes_of

_IMMUNE = {
    "immune infiltrate": ("immune",),
    "checkpoints": ("checkpoint",),
    "antigen presentation": ("antigen",),
    "cytokines and receptors": ("immune-up", "immune-down"),
}
_PYROPTOSIS = {"pyroptosis": ("pyroptosis-up", "pyroptosis-down", "pyroptosis-flat")}
_PATHWAYS = {
    **_IMMUNE,
    **_PYROPTOSIS,
    "basal differentiation": ("basal",),
    "luminal differentiation": ("luminal",),
    "cell cycle": ("cell-cycle",),
    "NOTCH and adhesion": ("notch",),
    "FGFR3 signalling": ("fgfr3",),
    "stroma": ("stroma",),
    "hypoxia": ("hypoxia",),
    "ribosome": ("ribosome",),
}
# name: what it holds, and the modules of each set
_RESOURCES: dict[str, tuple[str, dict[str, tuple[str, ...]]]] = {
    "demo-pyroptosis": ("pyroptosis genes", {**_PYROPTOSIS}),
    "demo-immune-genes": ("immune genes", {**_IMMUNE}),
    "demo-checkpoints": ("immune checkpoints", {"checkpoints": ("checkpoint",)}),
    "demo-pathways": ("pathways", {**_PATHWAYS}),
    "demo-lncrnas": ("lncRNAs", {"lncRNAs": ("lnc", "lnc-up", "lnc-down", "lnc-immune")}),
}


def demo_resources() -> list[Resource]:
    return [
        Resource(
            name=name,
            title=f"Simulated {content}, for the demo's cohorts only",
            citation="Simulated by vesica",
            terms="MIT",
            table=pl.DataFrame(
                [(label, gene) for label, modules in sets.items() for gene in genes_of(*modules)],
                ["gene_set", "gene"],
                orient="row",
            ),
            is_gene_sets=True,
        )
        for name, (content, sets) in _RESOURCES.items()
    ]
