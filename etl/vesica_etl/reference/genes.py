"""The gene catalogue: HGNC's names, joined to GENCODE's ids, types, positions and lengths."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from vesica.catalogue import GENE_COLUMNS, NAME_COLUMNS, Catalogue
from vesica.errors import VesicaError
from vesica_etl.download import RemoteFile, obtain
from vesica_etl.folders import files_under, matching
from vesica_etl.formats.table import read_table
from vesica_etl.reference.gencode import read_gencode

HGNC = RemoteFile(
    "hgnc_complete_set.txt",
    "https://storage.googleapis.com/public-download-files/hgnc/archive/archive/monthly/tsv/"
    "hgnc_complete_set_2026-10-06.txt",
    also=("hgnc_complete_set*.txt", "hgnc_complete_set*.tsv"),
)
GENCODE = RemoteFile(
    "gencode.v36.annotation.gtf.gz",
    "https://ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human/release_36/"
    "gencode.v36.annotation.gtf.gz",
    checksum="md5:c03931958d4572148650d62eb6dec41a",
)
_HGNC_COLUMNS = (
    *("hgnc_id", "symbol", "name", "locus_type", "location"),
    *("prev_symbol", "alias_symbol", "entrez_id", "ensembl_gene_id"),
)
_BIOTYPES = {
    "gene with protein product": "protein_coding",
    "RNA, long non-coding": "lncRNA",
    "RNA, micro": "miRNA",
    "RNA, small nucleolar": "snoRNA",
    "RNA, small nuclear": "snRNA",
    "pseudogene": "pseudogene",
}


def read_catalogue(folder: Path | None) -> Catalogue:
    """By download, or from HGNC's file and every GENCODE release under the folder."""
    hgnc = obtain(HGNC, folder)
    releases = _releases_under(folder) if folder else []
    return build_catalogue(hgnc, releases or [obtain(GENCODE, folder)])


def build_catalogue(hgnc_file: Path, gencode_files: Sequence[Path]) -> Catalogue:
    """Where GENCODE's releases differ, the one given first decides."""
    hgnc = _read_hgnc(hgnc_file)
    releases = [read_gencode(path).with_columns(age=age) for age, path in enumerate(gencode_files)]
    every = pl.concat(releases)
    hgnc_names = [
        _names(hgnc, "symbol"),
        _names(hgnc, "prev_symbol"),
        _names(hgnc, "alias_symbol"),
    ]
    loci = _with_symbols(every, hgnc, _resolved(hgnc_names))
    genes = _genes(hgnc, loci)
    symbol_of_id = loci.select("gene_id", "symbol")
    current, previous, aliases = hgnc_names
    names = _resolved(
        [
            current,
            _names(loci, "gene_id"),
            _names(genes, "symbol"),
            *(_names(hgnc, column) for column in ("ensembl_gene_id", "entrez_id", "hgnc_id")),
            previous,
            *(_names(each.join(symbol_of_id, on="gene_id"), "gene_name") for each in releases),
            aliases,
        ]
    )
    lengths = loci.select("length", name="gene_id")
    names = names.join(lengths, on="name", how="left").select(*NAME_COLUMNS).sort("name")
    return Catalogue(genes, names)


def _releases_under(folder: Path) -> list[Path]:
    found, paths = {}, files_under(folder)
    for pattern in ("gencode.v*.genes.tsv", "gencode.v*.annotation.gtf"):
        for path in matching(paths, pattern):
            # A release that is lifted to GRCh37 has other positions.
            if (number := path.name.split(".")[1][1:]).isdecimal():
                found[int(number)] = path
    return [found[number] for number in sorted(found, reverse=True)]


def _read_hgnc(path: Path) -> pl.DataFrame:
    table = read_table(path)
    if absent := [name for name in _HGNC_COLUMNS if name not in table.columns]:
        raise VesicaError(
            f"{path.name} lacks the column {absent[0]}; fetch HGNC's complete set from {HGNC.url}."
        )
    return table.select(_HGNC_COLUMNS).with_columns(
        chromosome=pl.col("location").replace("mitochondria", "MT").str.extract(r"^(\d+|X|Y|MT)")
    )


def _names(genes: pl.DataFrame, column: str) -> pl.DataFrame:
    name = pl.col(column).str.to_uppercase().str.split("|")
    listed = genes.select("symbol", name=name).explode("name")
    return listed.with_columns(pl.col("name").str.strip_chars()).drop_nulls()


def _resolved(ranked: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The first kind of name that knows a spelling decides; with several genes there, NULL."""
    only = pl.when(pl.col("symbol").n_unique() == 1).then(pl.col("symbol").first())
    kinds = [names.group_by("name").agg(only) for names in ranked]
    return pl.concat(kinds).unique("name", keep="first")


def _with_symbols(every: pl.DataFrame, hgnc: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """A row per Ensembl id, with HGNC's symbol; else GENCODE's name, if its own; else the id."""
    key = pl.col("gene_name").str.to_uppercase()
    is_newest_use = pl.col("age") == pl.col("age").min().over("key")
    loci = (
        every.with_columns(key=key)
        .with_columns(is_unique=pl.len().over("key", "age") == 1, is_newest_use=is_newest_use)
        .with_columns(pl.col("length", "biotype", "hgnc_id").drop_nulls().first().over("gene_id"))
        .unique("gene_id", keep="first")
    )
    linked = hgnc.drop_nulls("ensembl_gene_id").filter(pl.col("ensembl_gene_id").is_unique())
    named = names.join(hgnc.select("symbol", "chromosome"), on="symbol")
    loci = (
        loci.join(linked.select(gene_id="ensembl_gene_id", by_id="symbol"), "gene_id", "left")
        .join(hgnc.select("hgnc_id", by_hgnc_id="symbol"), "hgnc_id", "left")
        .join(
            named.select("chromosome", key="name", by_name="symbol"), ["key", "chromosome"], "left"
        )
    )
    # The names of RNA families, such as U6, recur all over the genome.
    is_specific = pl.col("is_unique") | (pl.col("biotype") == "protein_coding")
    is_own = pl.all_horizontal("is_unique", "is_newest_use") & ~pl.col("key").is_in(
        names["name"].implode()
    )
    symbol = pl.coalesce(
        "by_id",
        "by_hgnc_id",
        pl.when(is_specific).then("by_name"),
        pl.when(is_own).then("gene_name"),
        "gene_id",
    )
    return loci.with_columns(symbol=symbol, is_linked=pl.col("by_id").is_not_null())


def _genes(hgnc: pl.DataFrame, loci: pl.DataFrame) -> pl.DataFrame:
    main = (
        loci.sort(~pl.col("is_linked"), "age", "gene_id")
        .with_columns(pl.col("length").drop_nulls().first().over("symbol"))
        .unique("symbol", keep="first")
        .drop("hgnc_id")
    )
    return (
        hgnc.join(main, on="symbol", how="full", coalesce=True, suffix="_gencode")
        .with_columns(
            gene_id=pl.coalesce("gene_id", "ensembl_gene_id"),
            biotype=pl.coalesce(
                "biotype", pl.col("locus_type").replace_strict(_BIOTYPES, default=None)
            ),
            chromosome=pl.coalesce("chromosome_gencode", "chromosome"),
            cytoband="location",
        )
        .select(*GENE_COLUMNS)
        .sort("symbol")
    )
