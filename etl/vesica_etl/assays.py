"""A cohort's matrices, mutations and segments, read under its samples' names."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from vesica.dataset import Measured
from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica.words import word
from vesica_etl import layers
from vesica_etl.annotation import annotation_from, own_annotation
from vesica_etl.descriptor import Assay, Descriptor, Layer, Mutations, Segments
from vesica_etl.formats.contents import Contents
from vesica_etl.formats.seg import read_segments
from vesica_etl.formats.table import read_table
from vesica_etl.harmonize.endpoints import columns_read
from vesica_etl.harmonize.remarks import Remarks
from vesica_etl.harmonize.sample_ids import PATIENT_LENGTH, barcode_tissue
from vesica_etl.harmonize.spellings import is_clinical_name
from vesica_etl.harmonize.words import listed, match_column
from vesica_etl.locate import Locator
from vesica_etl.roster import Roster
from vesica_etl.shelf import read_calls

GENE_LAYERS = ("expression", "copy_number")
LIST_HEADERS = ("x", "id", "sample", "samples", "sample id", "sample_id", "tumor_sample_barcode")


@dataclass(frozen=True)
class AssayReader:
    """Each assay that is read adds its samples to the roster."""

    roster: Roster
    files: Locator
    descriptor: Descriptor
    remarks: Remarks

    @property
    def omit(self) -> Collection[str]:
        return self.descriptor.omit

    def _identify(self, names: Sequence[str], spec: Assay) -> dict[str, str]:
        return self.roster.identify(names, spec, self.files.get(spec.file[0]).name)

    def _samples(self, names: Sequence[str], spec: Assay, assay: str) -> dict[str, str]:
        """File name -> sample, one file name a sample: the first in the alphabet."""
        sample_of = self._identify(names, spec)
        kept: dict[str, str] = {}
        for name in sorted(set(names) - set(self.omit)):
            if name not in sample_of:
                self.remarks.leave_out([name], f"{assay}: not in the clinical table")
            elif sample_of[name] in kept:
                self.remarks.leave_out(
                    [name], f"{assay}: {kept[sample_of[name]]} is the same sample"
                )
            else:
                kept[sample_of[name]] = name
        return {name: sample for sample, name in kept.items()}

    def layer(self, layer: str, spec: Layer, whole: Contents) -> Measured:
        source = self.files.get(spec.file[0]).name
        matrix = whole.matrix
        assert matrix is not None
        if not self.roster.knows_any(matrix.samples) and (
            self.roster.knows_most(matrix.features) or layers.has_genes_in_columns(matrix)
        ):
            matrix, whole = self._turned_over(matrix, source), Contents()
        self.remarks.left_out.update(whole.left_out)
        names = [name for name in matrix.samples if name not in self.omit]
        if twice := pl.Series(names).filter(pl.Series(names).is_duplicated()).to_list():
            raise VesicaError(f"{source} has the sample {twice[0]!r} twice; rename or remove one.")
        if layer == "expression" and (empty := layers.empty_samples(matrix)):
            self.remarks.leave_out(empty, "expression: its column has no values")
            names = [name for name in names if name not in empty]
        sample_of = self._samples(names, spec, layer)
        columns = {sample_of[name]: i for i, name in enumerate(matrix.samples) if name in sample_of}
        matrix = layers.under_names(matrix, columns)
        self.roster.measured.update(matrix.samples)
        if layer == "expression" and (unlisted := self.roster.unlisted(matrix.samples)):
            self.remarks.note(f"The clinical table has no row for {listed(unlisted)} of {source}.")
        annotation = own_annotation(whole.labels) if layer in GENE_LAYERS else None
        table = spec.annotation
        if table and (not table.optional or self.files.can_get(table)):
            annotation = annotation_from(self.files.get(table.file[0]), table, matrix)
        elif annotation is None and (whole.platform or "").startswith("GPL"):
            self.remarks.note(
                f"To map the probes to genes, give {whole.platform}'s table with --annotation."
            )
        return layers.measured(matrix, layer, spec, annotation)

    def _turned_over(self, matrix: Matrix, source: str) -> Matrix:
        """A sheet of samples often has their outcomes too, which must not pass for genes."""
        self.remarks.note(f"{source} has its samples in rows, and was turned over.")
        about, matrix = self.descriptor, layers.turned_over(matrix)
        declared = [name for outcome in about.endpoints.values() for name in columns_read(outcome)]
        declared += [name for field in about.columns.values() for name in field.column]
        named = {match_column(name, matrix.features) for name in (*declared, *about.baseline)}
        clinical = {name for name in matrix.features if name in named or is_clinical_name(name)}
        self.remarks.leave_out(clinical, "a clinical column of the matrix, not a gene")
        is_gene = np.array([name not in clinical for name in matrix.features])
        return matrix.keep(is_gene) if clinical else matrix

    def mutations(self, spec: Mutations) -> tuple[pl.DataFrame, pl.DataFrame]:
        def is_ours(sample: pl.Expr) -> pl.Expr:
            return sample.str.head(PATIENT_LENGTH).is_in(sorted(self.roster.tcga_patients))

        keep = is_ours if spec.only_known_patients else None
        parts = [read_calls(self.files.get(name), spec.sheet, keep) for name in spec.file]
        names = {name for found, _ in parts for name in found.sequenced}
        aliases = {name: name for name in names}
        for found, contents in parts:
            aliases |= _aliases(contents.samples, spec.sample_column)
            self.remarks.left_out.update(found.left_out)
        sample_of = self._identify(sorted(set(aliases.values())), spec)
        kept = {
            name: sample_of[alias]
            for name, alias in aliases.items()
            if alias in sample_of and name not in self.omit
        }
        self.remarks.leave_out(names - kept.keys(), "mutations: not in the clinical table")
        self.roster.measured.update(kept.values())
        sequenced = {*kept.values(), *self._also_sequenced(spec)}
        self.roster.measured.update(sequenced)
        calls = _renamed(pl.concat(found.calls for found, _ in parts), kept)
        if len(set(kept.values())) < len(kept):
            calls = calls.unique(maintain_order=True)  # two aliquots of a sample share calls
        return calls, pl.DataFrame({"sample": sorted(sequenced)})

    def _also_sequenced(self, spec: Mutations) -> Collection[str]:
        if not spec.sequenced:
            return ()
        path = self.files.get(spec.sequenced)
        names = read_table(path, header=False)[:, 0].drop_nulls().to_list()
        if names and word(names[0]) in LIST_HEADERS:
            names = names[1:]
        return self.roster.identify(names, spec, path.name).values()

    def segments(self, spec: Segments) -> pl.DataFrame:
        rows = pl.concat(
            read_segments(self.files.get(name), sheet=spec.sheet) for name in spec.file
        )
        kept = self._samples(rows["sample"].unique().to_list(), spec, "segments")
        controls = {
            name: sample
            for name, sample in kept.items()
            if barcode_tissue(sample) == "normal" and sample not in self.roster.measured
        }
        self.remarks.leave_out(
            controls.values(), "segments: a germline control, with no other data"
        )
        kept = {name: sample for name, sample in kept.items() if name not in controls}
        self.roster.measured.update(kept.values())
        return _renamed(rows, kept).with_columns(genome=pl.lit(spec.genome))


def _aliases(samples: pl.DataFrame | None, column: str | None) -> dict[str, str]:
    """FoundationOne's samples have names of their own, and a table that says whose they are."""
    if samples is None or not (key := column and match_column(column, samples.columns)):
        return {}
    return dict(samples.select(pl.first(), key).drop_nulls().iter_rows())


def _renamed(rows: pl.DataFrame, sample_of: dict[str, str]) -> pl.DataFrame:
    named = rows.with_columns(pl.col("sample").replace_strict(sample_of, default=None))
    return named.drop_nulls("sample").sort(pl.all())
