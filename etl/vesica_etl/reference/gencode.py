"""GENCODE's genes, from a release's GTF or from a table of its genes."""

from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.files import open_bytes
from vesica_etl.formats.table import read_table

_BLOCK_BYTES = 32 << 20
_GTF_COLUMNS = dict.fromkeys(
    ("chromosome", "source", "kind", "start", "end", "score", "strand", "frame", "attributes"),
    pl.String,
)
_REQUIRED = ("gene_id", "gene_name", "gene_type", "chromosome", "start", "end")
# Release 31 joined these types into one.
_LNCRNA_TYPES = (
    *("lincRNA", "antisense", "antisense_RNA", "sense_intronic", "sense_overlapping", "non_coding"),
    *("processed_transcript", "macro_lncRNA", "bidirectional_promoter_lncRNA"),
    *("3prime_overlapping_ncrna", "3prime_overlapping_ncRNA"),
)


def read_gencode(path: Path) -> pl.DataFrame:
    """A row per gene id, without its version. The Y copies of X's genes are left out."""
    genes = _gtf_genes(path) if ".gtf" in path.name.lower() else read_table(path)
    if genes.is_empty() or not set(_REQUIRED) <= set(genes.columns):
        raise VesicaError(
            f"{path.name} is neither GENCODE's GTF nor a table with the columns"
            f" {', '.join(_REQUIRED)}; fetch it again."
        )
    absent = {"hgnc_id", "exon_length"} - set(genes.columns)
    return (
        genes.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
        .filter(~pl.col("gene_id").str.contains("^ENSGR|_PAR_Y$"))
        .select(
            pl.col("gene_id").str.replace(r"\.\d+$", ""),
            "gene_name",
            "hgnc_id",
            pl.col("chromosome").str.strip_prefix("chr").replace("M", "MT"),
            biotype=pl.col("gene_type").replace(
                {**dict.fromkeys(_LNCRNA_TYPES, "lncRNA"), "unknown": None}
            ),
            start_position=pl.col("start").cast(pl.Int64),
            end_position=pl.col("end").cast(pl.Int64),
            length=pl.col("exon_length").cast(pl.Int64),
        )
    )


def _gtf_genes(path: Path) -> pl.DataFrame:
    genes, exons = [], []
    with open_bytes(path) as stream:
        while block := stream.read(_BLOCK_BYTES):
            rows = _gtf_rows(path, block + stream.readline())
            exons.append(rows.filter(kind="exon").select(_attribute("gene_id"), "start", "end"))
            attributes = map(_attribute, ("gene_id", "gene_name", "gene_type", "hgnc_id"))
            genes.append(rows.filter(kind="gene").select(*attributes, "chromosome", "start", "end"))
    if not genes:
        return pl.DataFrame()
    lengths = _union_lengths(pl.concat(exons))
    return pl.concat(genes).join(lengths, on="gene_id", how="left", maintain_order="left")


def _gtf_rows(path: Path, block: bytes) -> pl.DataFrame:
    try:
        rows = pl.read_csv(
            block,
            separator="\t",
            has_header=False,
            schema=_GTF_COLUMNS,
            comment_prefix="#",
            quote_char=None,
            raise_if_empty=False,
        )
        return rows.cast({"start": pl.Int64, "end": pl.Int64})
    except pl.exceptions.PolarsError as error:
        raise VesicaError(f"{path.name} is not a whole GTF file; fetch it again.") from error


def _attribute(name: str) -> pl.Expr:
    return pl.col("attributes").str.extract(f'{name} "([^"]*)"').alias(name)


def _union_lengths(exons: pl.DataFrame) -> pl.DataFrame:
    """The number of bases in any exon of the gene, which is the length that the GDC uses."""
    covered_to = pl.col("end").cum_max().shift(1).fill_null(0)
    added = (pl.col("end") - pl.max_horizontal(pl.col("start") - 1, covered_to)).clip(0)
    return exons.sort("start").group_by("gene_id").agg(exon_length=added.sum())
