"""ssGSEA and GSVA of the Hallmark sets in TCGA-BLCA, beside R's GSVA and gseapy."""

import json
from collections.abc import Iterator
from functools import partial

import gseapy
import numpy as np
import pandas as pd

from benchmarks.harness import Comparison, Measurement, run_r, scratch, tcga, timed
from vesica_plugins.analyses.pathway_scores import SHARE_EXPRESSED
from vesica_plugins.explain.design import informative
from vesica_plugins.methods.gene_set_index import index_sets
from vesica_plugins.methods.gsva import gsva
from vesica_plugins.methods.ssgsea import scale_by_range, ssgsea

Sets = dict[str, list[str]]


def run() -> Iterator[Comparison | Measurement]:
    cohort = tcga()
    matrix = informative(cohort.matrix(), cohort.layer().unit, SHARE_EXPRESSED * len(cohort))
    indexed = index_sets(cohort.library.gene_sets("hallmark"), matrix.row_of)
    values, rows = matrix.values, list(indexed.values())
    named = {name: list(map(str, members)) for name, members in indexed.items()}
    in_r = _r(values, named)
    # GSVA orders genes of equal standing by rounding noise, which moves a few scores slightly.
    for title, job, goal, tolerance in (
        ("ssGSEA", lambda: scale_by_range(ssgsea(values, rows)), 10, 1e-8),
        ("GSVA", lambda: gsva(values, rows), 4, 5e-3),
    ):
        seconds, scores = timed(job)
        r_result = in_r[title.lower()]
        gap = np.abs(scores - np.array(r_result["scores"])).max()
        assert gap < tolerance, f"{title} differs from R's by {gap}"
        gseapy_seconds, theirs = timed(partial(_gseapy, title.lower(), values, named), repeats=1)
        assert np.corrcoef(scores.ravel(), theirs.ravel())[0, 1] > 0.999
        peers = {"R's GSVA": r_result["seconds"], "gseapy": gseapy_seconds}
        faster, slower = sorted(peers, key=peers.__getitem__)
        note = f"{slower} takes {peers[slower]:.3g} s; at most {gap:.0e} from R's scores"
        size = f"{len(rows)} sets, {len(values):,} × {values.shape[1]}"
        yield Comparison(f"{title}, {size}", seconds, faster, peers[faster], goal, note)
        yield _at_ten_times(title, values, rows, seconds)


def _r(values: np.ndarray, sets: Sets) -> dict:
    with scratch() as folder:
        values.astype(np.float64).tofile(folder / "values")
        (folder / "sets.json").write_text(json.dumps(sets))
        arguments = (folder / "values", *values.shape, folder / "sets.json")
        return run_r("gene_set_scores.R", *arguments)


def _gseapy(method: str, values: np.ndarray, sets: Sets) -> np.ndarray:
    frame = pd.DataFrame(values).rename(index="G{}".format, columns="S{}".format)
    genes = {name: [f"G{row}" for row in rows] for name, rows in sets.items()}
    found = getattr(gseapy, method)(frame, genes, min_size=1, threads=1).res2d
    scores = found.pivot(index="Term", columns="Name", values="ES")
    return scores.loc[list(sets), frame.columns].to_numpy(dtype=float)


def _at_ten_times(title: str, values: np.ndarray, rows: list, seconds: float) -> Measurement:
    wide = np.tile(values, 10)
    wide += np.random.default_rng(0).random(wide.shape, dtype=np.float32) / 10
    method = gsva if title == "GSVA" else ssgsea
    growth = timed(lambda: method(wide, rows), repeats=1)[0] / seconds
    job = f"{title}, ten times the samples"
    return Measurement(job, f"{growth:.1f}x the time", "at most 15x", growth <= 15)
