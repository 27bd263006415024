"""From a descriptor and its files to the Dataset that the warehouse stores."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from vesica.dataset import Dataset, Measured
from vesica.errors import VesicaError
from vesica.progress import say
from vesica_etl.assays import AssayReader
from vesica_etl.descriptor import Assay, Clinical, Descriptor, Input, Layer, Mutations, Segments
from vesica_etl.download import UnavailableError
from vesica_etl.formats.contents import Contents
from vesica_etl.geo_addresses import SERIES_MATRIX
from vesica_etl.geo_series import describe_fields
from vesica_etl.harmonize.identity import patient_keys
from vesica_etl.harmonize.remarks import Remarks
from vesica_etl.layers import joined
from vesica_etl.locate import Locator
from vesica_etl.people import People
from vesica_etl.records import Records, column_naming, make_records
from vesica_etl.roster import Roster
from vesica_etl.shelf import Shelf

# Those whose files name TCGA's vials come before those that name only the tumour.
ORDER = ("expression", "mutations", "mirna", "segments", "methylation", "copy_number")


@dataclass
class Assembly:
    """One load's reading. `wanted` names the assays to load, if not the descriptor's usual ones."""

    descriptor: Descriptor
    files: Locator
    wanted: Collection[str] | None = None
    shelf: Shelf = field(default_factory=Shelf)
    remarks: Remarks = field(default_factory=Remarks)

    def dataset(self, name: str) -> Dataset:
        chosen = self._chosen_assays()
        # The expression file comes first, since it may describe its samples, or show their ids.
        spec = chosen.get("expression")
        matrices = {"expression": self._read("expression", spec)} if isinstance(spec, Layer) else {}
        roster = Roster(self._clinical_tables(spec, matrices.get("expression", Contents())))
        read = AssayReader(roster, self.files, self.descriptor, self.remarks)
        layers: dict[str, Measured] = {}
        calls = sequenced = segments = pl.DataFrame()
        for assay, spec in chosen.items():
            if isinstance(spec, Layer):
                contents = matrices.pop(assay) if assay in matrices else self._read(assay, spec)
                layers[assay] = read.layer(assay, spec, contents)
            elif isinstance(spec, Mutations):
                calls, sequenced = read.mutations(spec)
            elif isinstance(spec, Segments):
                segments = read.segments(spec)
        found = self._with_people(name, layers, roster)
        return replace(found, mutations=calls, sequenced=sequenced, segments=segments)

    def _read(self, layer: str, spec: Layer) -> Contents:
        paths = [self.files.get(name) for name in spec.file]
        say(f"Reading {paths[0].name}")
        parts = [self.shelf.layer(path, layer, spec, self.descriptor.omit) for path in paths]
        return joined(parts, paths[0].name)

    def _with_people(self, name: str, layers: dict[str, Measured], roster: Roster) -> Dataset:
        about = self.descriptor
        expression = layers["expression"].matrix if "expression" in layers else None
        people = People(about, roster, expression.samples if expression else (), self.remarks)
        samples, patients, survival = people.samples(), people.patients(), people.survival()
        if samples.is_empty():
            raise VesicaError(f"{name} has no samples; give --expression or --clinical.")
        columns, values = people.original_columns()
        if about.note:
            self.remarks.note(about.note)
        if not about.endpoints:
            self.remarks.note("There is no follow-up; --time, --time-unit and --event add it.")
        self.remarks.left_out.update(about.omit.items())
        keys = patient_keys(
            samples, patients["patient"], values, survival, expression, about.id_space
        )
        return Dataset(
            name,
            about.title,
            layers=layers,
            patients=patients,
            samples=samples,
            citation=about.citation,
            platform=about.platform,
            is_simulated=about.simulated,
            files=self.files.checksums(),
            endpoints=people.endpoints(),
            survival=survival,
            clinical_columns=columns,
            clinical_values=values,
            patient_keys=keys,
            left_out=self.remarks.left_out_table(),
        )

    def _chosen_assays(self) -> dict[str, Assay]:
        offered = list(filter(self.descriptor.entries, ORDER))
        if unknown := set(self.wanted or ()) - set(offered):
            has = ", ".join(offered) or "none"
            raise VesicaError(f"There is no layer {min(unknown)!r} to load; this source has {has}.")
        wanted = [assay for assay in offered if self.wanted is None or assay in self.wanted]
        return {assay: spec for assay in wanted if (spec := self._choose(assay))}

    def _choose(self, assay: str) -> Assay | None:
        """The first entry whose files are at hand, else the first that can be downloaded."""
        entries, is_asked_for = self.descriptor.entries(assay), self.wanted is not None
        at_hand = [entry for entry in entries if all(map(self.files.at_hand, entry.file))]
        remote = [entry for entry in entries if all(map(self.files.can_download, entry.file))]
        if remote and not at_hand and not is_asked_for and assay in self.descriptor.on_request:
            self.remarks.note(f"No {assay}: the file is large, and `--layers all` downloads it.")
            return None
        spec = (at_hand or remote or entries)[0]
        return spec if self._fetch(spec, assay, entries[0].optional and not is_asked_for) else None

    def _fetch(self, spec: Input, what: str, is_optional: bool) -> bool:
        try:
            for name in spec.file:
                self.files.get(name)
        except UnavailableError as error:
            if not is_optional:
                raise
            self.remarks.note(f"No {what}: {error}")
            return False
        return True

    def _clinical_tables(self, expression: Assay | None, contents: Contents) -> list[Records]:
        tables = []
        is_plain = expression is not None and not expression.sample_column
        samples = contents.matrix.samples if contents.matrix and is_plain else ()
        for spec in self.descriptor.clinical:
            if self._fetch(spec, "further clinical columns", spec.optional):
                paths = [self.files.get(name) for name in spec.file]
                parts = [self.shelf.clinical(path, spec.sheet) for path in paths]
                table = pl.concat(parts, how="diagonal")
                tables.append(self._records(table, paths[0].name, spec, samples))
        if expression and contents.samples is not None and not tables:
            source, spec = self.files.get(expression.file[0]).name, Clinical(file=expression.file)
            tables.append(self._records(contents.samples, source, spec, ()))
        return tables

    def _records(
        self, table: pl.DataFrame, source: str, spec: Clinical, samples: Sequence[str]
    ) -> Records:
        is_open = samples and not spec.id and spec.level == "sample"
        if is_open and (column := column_naming(samples, table, source)):
            self.remarks.note(f"The samples go by the column {column!r} of {source}.")
            spec = spec.model_copy(update={"id": column})
        if not self.descriptor.endpoints and SERIES_MATRIX.fullmatch(source):
            self.remarks.note("\n  ".join(["The series' fields:", *describe_fields(table[:, 1:])]))
        return make_records(table, source, spec, self.descriptor.omit, self.remarks)
