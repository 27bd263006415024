"""Somatic mutations: a MAF, a folder of them, or Xena's mutation table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.blocks import LINE, tidy
from vesica_etl.formats.consequences import classify
from vesica_etl.formats.files import open_bytes
from vesica_etl.formats.grid import open_grid
from vesica_etl.formats.layout import unique_names
from vesica_etl.formats.positions import chromosomes, named_columns, refuse_any, whole_numbers
from vesica_etl.formats.table import TOTAL

MAX_MUTATIONS = 10_000_000
COLUMNS = {
    "sample": ("Tumor_Sample_Barcode", "sample", "sample id"),
    "gene": ("Hugo_Symbol", "gene", "gene symbol", "symbol"),
    "classification": ("Variant_Classification", "effect", "consequence", "mutation type"),
    "chromosome": ("Chromosome", "chrom", "chr"),
    "start_position": ("Start_Position", "start", "start pos", "position", "pos"),
    "end_position": ("End_Position", "end", "end pos"),
    "reference_allele": ("Reference_Allele", "ref", "reference"),
    "tumour_allele": ("Tumor_Seq_Allele2", "alt", "var"),
    "variant_type": ("Variant_Type",),
    "protein_change": ("HGVSp_Short", "amino acid change", "protein change", "HGVSp"),
}
_HELPERS = {
    "other_allele": ("Tumor_Seq_Allele1",),
    "filter": ("FILTER",),
    "status": ("Mutation_Status",),
}
# MC3 marks calls from whole-genome-amplified DNA in FILTER; that is no failure.
_PASSED = r"(?i)^((pass|wga|native_wga_mix)[,;]?)+$"

Keep = Callable[[pl.Expr], pl.Expr]


@dataclass(frozen=True)
class Mutations:
    calls: pl.DataFrame  # COLUMNS
    sequenced: list[str]  # every sample in the file, with or without a call
    left_out: list[tuple[str, str]] = field(default_factory=list)  # item, reason


def read_mutations(
    path: Path | str, *, keep: Keep | None = None, sheet: str | None = None
) -> Mutations:
    """`keep` makes a condition of the sample's name, and is applied while the file streams by."""
    path = Path(path)
    files = [path]
    if path.is_dir():
        files = sorted({*path.rglob("*.maf"), *path.rglob("*.maf.gz")})
        if not files:
            raise VesicaError(f"{path} holds no .maf or .maf.gz file; check the folder.")
    rows = pl.concat(_typed(file.name, _rows(file, keep, sheet)) for file in files)
    declared = pl.DataFrame({"sample": [s for file in files for s in _declared_samples(file)]})
    if keep is not None and declared.height:
        declared = declared.filter(keep(pl.col("sample")))
    sequenced = sorted({*rows["sample"].unique(), *declared["sample"]})
    if not sequenced:
        raise VesicaError(f"{path.name} has no mutations of this cohort's samples; check the file.")
    # Xena gives a sample with no mutation one row, at position -1.
    placeholder = pl.col("gene").is_null() & pl.col("classification").is_null()
    rows = rows.filter(~placeholder & pl.col("start_position").ne_missing(-1))
    rows = rows.with_columns(pl.col("gene", "classification").fill_null("Unknown"))
    rows = rows.with_columns(reason=_rejection())
    rows = rows.with_columns(pl.coalesce("reason", _repetition()))
    counts = rows.drop_nulls("reason").group_by("reason").len().sort("reason")
    left_out = [(f"{n} mutation row{'s' * (n > 1)}", reason) for reason, n in counts.iter_rows()]
    return Mutations(rows.filter(pl.col("reason").is_null())[list(COLUMNS)], sequenced, left_out)


def _rows(path: Path, keep: Keep | None, sheet: str | None) -> pl.DataFrame:
    spellings = COLUMNS | _HELPERS
    parts = [pl.DataFrame(schema={**dict.fromkeys(spellings, pl.String), LINE: pl.Int64})]
    with open_grid(path, sheet=sheet, errors="replace") as grid:
        needed = ("sample", "gene", "classification")
        columns = named_columns(path.name, unique_names(grid.header), spellings, needed)
        for block in grid.blocks:
            rows = block.cells().select(columns).with_columns(tidy(pl.col("sample")))
            if keep is not None:
                rows = rows.filter(keep(pl.col("sample")))
            parts.append(rows.with_columns(tidy(pl.exclude(LINE))))
            if sum(part.height for part in parts) > MAX_MUTATIONS:
                raise VesicaError(
                    f"{path.name} is over the limit of {MAX_MUTATIONS:,} mutations;"
                    " keep only this cohort's samples."
                )
    first = pl.coalesce("gene", "sample")
    is_total = first.str.contains(TOTAL).fill_null(False) & pl.col("classification").is_null()
    # Files joined end to end repeat their header.
    is_header = pl.col("classification").eq_missing("Variant_Classification")
    is_blank = pl.all_horizontal(pl.exclude(LINE).is_null())
    return pl.concat(parts).filter(~(is_total | is_header | is_blank))


def _typed(source: str, rows: pl.DataFrame) -> pl.DataFrame:
    refuse_any(source, rows, rows["sample"].is_null(), "sample", "is missing")
    for column in ("gene", "classification"):
        if not rows[column].count():
            refuse_any(source, rows, rows["reference_allele"].is_not_null(), column, "is missing")
    words = rows["classification"]
    classes = {word: classify(word) for word in words.drop_nulls().unique()}
    unknown = words.is_in([word for word, name in classes.items() if name is None])
    fault = "is neither a MAF class, such as Missense_Mutation, nor a VEP consequence"
    refuse_any(source, rows, unknown, "classification", fault)
    # Older files put the variant in either allele.
    allele, other = pl.col("tumour_allele"), pl.col("other_allele")
    is_reference = allele.is_null() | allele.eq_missing(pl.col("reference_allele"))
    rows = rows.with_columns(
        chromosomes(source, rows),
        *(whole_numbers(source, rows, name) for name in ("start_position", "end_position")),
        tumour_allele=pl.when(is_reference & other.is_not_null()).then(other).otherwise(allele),
    ).with_columns(variant_type=pl.coalesce(pl.col("variant_type").str.to_uppercase(), _type()))
    name = pl.col("classification").replace({k: v for k, v in classes.items() if v})
    direction = (
        pl.when(pl.col("variant_type") == "INS").then(pl.lit("_Ins")).otherwise(pl.lit("_Del"))
    )
    is_indel = name.is_in(["Frame_Shift", "In_Frame"])
    return rows.with_columns(pl.when(is_indel).then(name + direction).otherwise(name))


def _type() -> pl.Expr:
    before, after = (
        pl.col(name).str.strip_chars("-").str.len_chars()
        for name in ("reference_allele", "tumour_allele")
    )
    substitution = before.replace_strict({1: "SNP", 2: "DNP", 3: "TNP"}, default="ONP")
    return (
        pl.when(after > before)
        .then(pl.lit("INS"))
        .when(after < before)
        .then(pl.lit("DEL"))
        .when(after == before)
        .then(substitution)
    )


def _rejection() -> pl.Expr:
    return (
        pl.when(pl.col("status").str.to_lowercase() == "germline")
        .then(pl.lit("germline, by Mutation_Status"))
        .when(~pl.col("filter").str.contains(_PASSED))
        .then(pl.lit("did not pass the caller's FILTER"))
    )


def _repetition() -> pl.Expr:
    """MC3 lists a call once for each normal sample that the tumour was compared with."""
    place = ("chromosome", "start_position", "reference_allele", "tumour_allele")
    change = pl.when(pl.col("start_position").is_null()).then("protein_change")
    is_repeat = ~pl.struct("sample", "gene", "reason", *place, change).is_first_distinct()
    can_tell = pl.col("start_position").is_not_null() | pl.col("protein_change").is_not_null()
    return pl.when(is_repeat & can_tell).then(pl.lit("repeat of a call in the same sample"))


def _declared_samples(path: Path) -> list[str]:
    """cBioPortal names every sequenced sample in a comment above the header."""
    with open_bytes(path) as stream:
        for line in takewhile(lambda line: line.startswith(b"#"), stream):
            if line.startswith(b"#sequenced_samples:"):
                return line.decode(errors="replace").partition(":")[2].split()
    return []
