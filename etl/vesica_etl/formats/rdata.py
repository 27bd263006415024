"""Bioconductor's ExpressionSet, CountDataSet and NChannelSet, from .RData, .rda or .rds."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica_etl.formats.blocks import tidy
from vesica_etl.formats.maf import COLUMNS, Mutations
from vesica_etl.formats.robjects import RValue, read_objects

_SHORT_VARIANTS = ("known_short", "likely_short")
# The first pattern that a FoundationOne call such as "c.743G>A_p.R248Q" matches gives its class.
_CLASSES = (
    (r"_p\.promoter", "5'Flank"),
    (r"_p\.splice", "Splice_Site"),
    (r"_p\.(M1[A-Z_?>]|.*\?$)", "Translation_Start_Site"),
    (r"(ins|dup).*_p\..*fs", "Frame_Shift_Ins"),
    (r"_p\..*fs", "Frame_Shift_Del"),
    (r"_p\.\*", "Nonstop_Mutation"),
    (r"_p\..*\*", "Nonsense_Mutation"),
    (r"(ins|dup).*_p\.", "In_Frame_Ins"),
    (r"del", "In_Frame_Del"),
    (r"", "Missense_Mutation"),
)


@dataclass(frozen=True)
class ESet:
    matrix: Matrix | None  # None where every assay is text
    samples: pl.DataFrame  # sample, then pData
    features: pl.DataFrame  # feature, then fData, one row per row of the matrix
    calls: pl.DataFrame  # assay, feature, sample, value: the filled cells of the text assays
    platform: str | None = None


def read_eset(path: Path, *, name: str | None = None) -> ESet:
    slots = _choose(path, name).attributes
    assays = {k: v for k, v in slots["assayData"].items().items() if "dim" in v.attributes}
    samples = _annotated(slots["phenoData"], "sample")
    features = _annotated(slots["featureData"], "feature")
    matrix = _values(path, assays)
    if matrix is not None and features.height != len(matrix.features):
        features = pl.DataFrame({"feature": matrix.features})
    calls = [_filled_cells(key, assay) for key, assay in assays.items() if assay.kind == "STR"]
    none = pl.DataFrame(schema=dict.fromkeys(("assay", "feature", "sample", "value"), pl.String))
    platform = "".join(slots["annotation"].strings()[:1]) if "annotation" in slots else None
    return ESet(matrix, samples, features, pl.concat([none, *calls]), platform or None)


def foundation_calls(eset: ESet) -> Mutations:
    """FoundationOne's known and likely short variants. Copy-number calls are no mutations."""
    short = eset.calls.filter(pl.col("assay").is_in(_SHORT_VARIANTS))
    rows = [
        {
            "sample": sample,
            "gene": gene,
            "classification": next(name for sign, name in _CLASSES if re.search(sign, call)),
            "variant_type": _variant_type(call),
            "protein_change": "p." + call.partition("_p.")[2] if "_p." in call else None,
        }
        for gene, sample, cell in short.select("feature", "sample", "value").iter_rows()
        for call in (re.sub(r"\([^()]*\)$", "", part.strip()) for part in cell.split(";"))
    ]
    schema = {name: pl.Int64 if name.endswith("position") else pl.String for name in COLUMNS}
    calls = pl.DataFrame(rows, schema).unique().sort("sample", "gene", "protein_change")
    return Mutations(calls, eset.samples["sample"].to_list())


def _variant_type(call: str) -> str | None:
    change = call.partition("_p.")[0]
    if re.search(r"\d[ACGT]>[ACGT]$", change, re.IGNORECASE):
        return "SNP"
    if re.search(r"\d[ACGT]{2}>[ACGT]{2}$", change):
        return "DNP"
    return "DEL" if "del" in change else "INS" if re.search("ins|dup", change) else None


def _choose(path: Path, name: str | None) -> RValue:
    objects = read_objects(path)
    # GEOquery returns a list with one ExpressionSet per platform.
    nested = {key: member for value in objects.values() for key, member in value.items().items()}
    sets = {key: value for key, value in (nested | objects).items() if _is_eset(value)}
    if name in sets or (name is None and len(sets) == 1):
        return sets[name or next(iter(sets))]
    if sets:
        raise VesicaError(f"{path.name} holds {', '.join(sets)}; name one of these objects.")
    found = ", ".join(f"{key} ({'/'.join(v.classes) or 'no class'})" for key, v in objects.items())
    raise VesicaError(
        f"{path.name} holds {found} and no ExpressionSet or CountDataSet;"
        " write the matrix from R with write.csv()."
    )


def _is_eset(value: RValue) -> bool:
    return {"assayData", "phenoData", "featureData"} <= value.attributes.keys()


def _annotated(slot: RValue, index: str) -> pl.DataFrame:
    return slot.attributes["data"].frame(index).with_columns(tidy(pl.exclude(index)))


def _values(path: Path, assays: dict[str, RValue]) -> Matrix | None:
    numeric = [name for name, assay in assays.items() if assay.is_numeric]
    chosen = [name for name in ("exprs", "counts") if name in numeric][:1] or numeric
    if len(chosen) > 1:
        raise VesicaError(
            f"{path.name} has the assays {', '.join(chosen)} and none called exprs or counts;"
            " save the one to load as an ExpressionSet."
        )
    return assays[chosen[0]].matrix() if chosen else None


def _filled_cells(name: str, assay: RValue) -> pl.DataFrame:
    features, samples = (pl.Series(names, dtype=pl.String) for names in assay.dimnames())
    cells = assay.text()
    filled = (cells != "").arg_true()
    return pl.DataFrame(
        {
            "assay": pl.Series([name] * filled.len(), dtype=pl.String),
            "feature": features.gather(filled % features.len()),
            "sample": samples.gather(filled // features.len()),
            "value": cells.gather(filled),
        }
    )
