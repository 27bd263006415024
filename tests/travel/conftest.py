import polars as pl
import pytest

import vesica
from vesica_plugins.signatures.freezing import freeze

WEIGHTS = {"ANXA1": 0.3, "FKBP10": 0.2, "CTSE": -0.1}
PAIRS = {("ANXA1", "CTSE"): 0.1, ("FKBP10", "ECM1"): 0.2, ("ECM1", "ARL4C"): 0.3}


def add_models(warehouse):
    cohort = warehouse.library.cohort("demo-tcga")
    for name, weights, transform in [
        ("mine", WEIGHTS, "none"),
        ("frozen-z", WEIGHTS, "training-z"),
        ("cohort-z", WEIGHTS, "cohort-z"),
        ("pairs", PAIRS, "none"),
    ]:
        warehouse.save_model(freeze(name, cohort, "os", weights, transform=transform).to_model())


@pytest.fixture
def home(databases):
    """The demo, with signatures of each kind that were frozen in demo-tcga."""
    template = databases.template("travel", add_models, base=databases.demo())
    with databases.copy(template) as url, vesica.connect(url) as opened:
        yield opened


@pytest.fixture
def patients(home):
    """demo-tcga's log2(TPM+1), genes by samples."""
    matrix = home.library.cohort("demo-tcga").matrix()
    values = pl.DataFrame(matrix.values, list(matrix.samples), orient="row")
    return values.insert_column(0, pl.Series("gene", matrix.features))


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="new.csv"):
        frame.write_csv(tmp_path / name)
        return tmp_path / name

    return save


@pytest.fixture
def classifier(home):
    """Freezes a classifier of the simulated subtypes on a few genes, and gives its name."""
    from vesica_plugins.classifiers import frozen
    from vesica_plugins.classifiers.features import Standard, classes_of, read_named
    from vesica_plugins.methods.classifiers import fit

    def train(algorithm, scaling="single-sample"):
        cohort = home.library.cohort("demo-tcga")
        genes = ["KRT5", "KRT14", "KRT20", "GATA3", "FOXA1", *WEIGHTS]
        features = read_named(cohort, {"expression": genes})
        classes, labels = classes_of(cohort, "true_subtype", 2)
        standard = Standard.of(values := frozen.unscaled(features, scaling))
        arrays = fit(algorithm, standard(values), labels, 0)
        options = frozen.TrainingOptions(groups="true_subtype", scaling=scaling)
        parts = (arrays, cohort, features, classes, standard, options)
        home.save_model(frozen.freeze(algorithm, algorithm, *parts))
        return algorithm

    return train
