"""Loading the demo's simulated cohorts."""

from pathlib import Path
from tempfile import TemporaryDirectory

from vesica.api.loading import Load, load
from vesica.api.warehouse import Warehouse
from vesica.errors import VesicaError
from vesica.progress import say
from vesica.store.reference import write_resource
from vesica_etl.simulate.cohorts import PLANS, write_cohort
from vesica_etl.simulate.resources import demo_resources

COHORTS = tuple(PLANS)


def load_demo(warehouse: Warehouse, folder: Path | None = None) -> list[Load]:
    """Write the cohorts' files, under `folder` if they are to be kept, and load them."""
    if folder is None:
        with TemporaryDirectory() as temporary:
            return load_demo(warehouse, Path(temporary))
    real = warehouse.query(
        "SELECT cohort FROM marts.cohorts WHERE cohort = ANY(%s) AND NOT is_simulated",
        [list(COHORTS)],
    )
    if real.height:
        raise VesicaError(
            f"The demo needs the name {real.item(0, 0)}, which a real cohort has; run it with"
            " another VESICA_HOME, or load that cohort under another name."
        )
    with warehouse.transaction() as db:
        for resource in demo_resources():
            write_resource(db, resource)
    loads = []
    for name in COHORTS:
        say(f"Simulating {name}")
        loads.append(load(warehouse, write_cohort(name, folder), replace=True))
    return loads
