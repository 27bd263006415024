"""CIBERSORT's ν-SVR beside R's e1071. LM22 may not be passed on, so its like is simulated."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, Measurement, run_r, scratch, timed
from vesica_plugins.methods.cibersort import cibersort

GENES, CELL_TYPES, SAMPLES = 547, 22, 32


def run() -> Iterator[Comparison | Measurement]:
    rng = np.random.default_rng(0)
    signature = rng.lognormal(4, 1.5, (GENES, 1)) * rng.lognormal(0, 1, (GENES, CELL_TYPES))
    fractions = rng.dirichlet(np.full(CELL_TYPES, 0.4), 10 * SAMPLES).T
    many = signature @ fractions * rng.lognormal(0, 0.7, (GENES, 10 * SAMPLES))
    mixtures = many[:, :SAMPLES]

    seconds, ours = timed(lambda: cibersort(signature, mixtures))
    with scratch() as folder:
        np.savetxt(folder / "signature.csv", signature, delimiter=",")
        np.savetxt(folder / "mixtures.csv", mixtures, delimiter=",")
        peer = run_r("deconvolution.R", folder / "signature.csv", folder / "mixtures.csv")
    # libsvm stops at a tolerance of 0.001, which can tip the choice between two equally good fits.
    np.testing.assert_allclose(ours.rmse, peer["rmse"], atol=0.002)
    differences = np.abs(ours.fractions - peer["fractions"]).max(axis=0)
    assert np.quantile(differences, 0.9) < 0.005, differences
    yield Comparison(
        f"CIBERSORT's ν-SVR, {GENES} genes × {CELL_TYPES} cell types, {SAMPLES} simulated samples",
        seconds,
        "R e1071",
        peer["seconds"],
        goal=2,
        note=f"fractions differ by at most {differences.max():.2g}",
    )
    growth = timed(lambda: cibersort(signature, many))[0] / seconds
    yield Measurement(
        "CIBERSORT's time for ten times the samples", f"{growth:.1f}×", "at most 13×", growth <= 13
    )
