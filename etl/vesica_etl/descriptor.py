"""A descriptor names a cohort's files and says what their columns mean. See docs/own-data.md."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from vesica.errors import VesicaError
from vesica.vocabulary import CLINICAL_COLUMNS, Endpoint, Scale

FIELDS = ("patient", "tissue", *CLINICAL_COLUMNS)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple | set) else [value]


def _as_table(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str | list) else value)


def _groups(pattern: str) -> int:
    try:
        return re.compile(pattern).groups
    except re.error:
        return 0


OneOrMore = BeforeValidator(_as_list)
Words = Annotated[list[str], OneOrMore]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def parse(cls, settings: Mapping[str, Any], called: str) -> Self:
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(part for part in first["loc"] if isinstance(part, str))
            problem = {
                "extra_forbidden": "there is no such key; check its spelling",
                "missing": "it is required",
            }.get(first["type"], first["msg"].removeprefix("Value error, "))
            raise VesicaError(f"In {called}{', ' if place else ''}{place}: {problem}.") from error


class Download(Section):
    """Where a file comes from: an address, or what to do by hand."""

    url: Words = []  # tried in order
    checksum: str | None = None  # "sha256:…" or "md5:…"
    member: str | None = None  # the file's path inside the archive at the address
    also: Words = []  # other names, or globs, that it may have under --from
    instructions: str | None = None  # completes "get it from …"


class Input(Section):
    file: Annotated[Words, Field(min_length=1)]  # several files are parts of one whole
    sheet: str | None = None  # of a workbook; or an R file's object, or a SOFT family's platform
    optional: bool = False


class Annotation(Input):
    """What a matrix's features stand for: a platform's table, or any other."""

    gene: str | None = None  # the column of gene names; the first names the features
    length: str | None = None  # the column of exon lengths, in bases


class Assay(Input):
    # Where the file does not call samples as the clinical table does: the clinical column that
    # holds its names, less `sample_prefix`.
    sample_column: str | None = None
    sample_prefix: str = ""
    rename: dict[str, str] = {}


class Layer(Assay):
    scale: Scale
    logged: bool = False  # the file holds log2(x+1) of the scale, as Xena's do
    feature: str | None = None  # the column that names the features
    # Given this many whole rows, so that the file is not cut, ragged ones are left out and listed.
    whole_rows: int | None = None
    missing: Annotated[list[float], OneOrMore] = []  # numbers that stand for no value
    annotation: Annotated[Annotation, _as_table("file")] | None = None


class Mutations(Assay):
    # Samples that were sequenced and may have no row: a file that lists them, one a line.
    sequenced: str | None = None
    only_known_patients: bool = False  # the file also holds other TCGA projects' calls


class Segments(Assay):
    genome: Literal["hg19", "hg38"]


class Clinical(Input):
    """One clinical table. Several are joined on their ids."""

    id: str | None = None  # the first column, if not given
    level: Literal["sample", "patient"] = "sample"  # what the id names
    where: dict[str, Words] = {}  # keep the rows with one of these values; "" is an empty cell


class Column(Section):
    """The source of one harmonized field: a column, or one value for the whole cohort."""

    column: Words = []  # of several, the first that has a value
    value: str | None = None
    pattern: str | None = None  # a regular expression whose first group is the part to read
    values: dict[str, str] = {}  # the source's words -> the vocabulary's; "" is blank or unknown
    otherwise: str | None = None  # for words that `values` does not list

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.column and self.value is not None:
            raise ValueError("give a column or a value, not both")
        if self.pattern and not _groups(self.pattern):
            raise ValueError("the pattern must be a regular expression with a group in brackets")
        return self


class Outcome(Section):
    """One endpoint: a time with its unit, or two dates, and what ended the follow-up."""

    event: str
    time: Words = []  # of several columns, the first that has a value
    unit: Literal["days", "months", "years"] | None = None
    start: str | None = None
    end: Words = []
    date_order: Literal["dmy", "mdy"] | None = None
    event_values: Words = []
    competing: str | None = None  # the column that holds the competing values, if not the event's
    competing_values: Words = []
    censored_values: Words = []
    where: dict[str, Words] = {}  # the rows that were at risk, if not all
    definition: str | None = None
    origin: str | None = None

    @model_validator(mode="after")
    def _has_a_time(self) -> Self:
        if self.time and (self.start or self.end):
            raise ValueError("give a time or two dates, not both")
        if self.time and not self.unit:
            raise ValueError("give the time's unit (--time-unit days, months or years)")
        if not self.time and not (self.start and self.end):
            raise ValueError("give a time (--time) or two dates (--start-date and --end-date)")
        return self


class Descriptor(Section):
    """An assay's entries are alternatives: the first whose files are at hand is taken."""

    title: str
    citation: str | None = None
    platform: str | None = None
    simulated: bool = False
    note: str | None = None  # shown in the load's account
    # Patient ids that mean the same person in every cohort that names the same space.
    id_space: str | None = None
    clinical: Annotated[list[Clinical], OneOrMore] = []
    columns: dict[str, Annotated[Column, _as_table("column")]] = {}
    # Further columns, made from the source's own and used as they are.
    added: dict[str, Annotated[Column, _as_table("column")]] = {}
    baseline: Words = []  # original columns that were known when follow-up began
    endpoints: dict[Endpoint, Outcome] = {}
    expression: Annotated[list[Layer], OneOrMore] = []
    mirna: Annotated[list[Layer], OneOrMore] = []
    methylation: Annotated[list[Layer], OneOrMore] = []
    copy_number: Annotated[list[Layer], OneOrMore] = []
    mutations: Annotated[list[Mutations], OneOrMore] = []
    segments: Annotated[list[Segments], OneOrMore] = []
    omit: dict[str, str] = {}  # sample -> why it is left out
    on_request: Words = []  # large assays, downloaded only when --layers names them
    downloads: dict[str, Annotated[Download, _as_table("url")]] = {}  # by file name

    def entries(self, assay: str) -> list[Assay]:
        return list(getattr(self, assay))

    @model_validator(mode="after")
    def _names_known_fields(self) -> Self:
        for name in self.columns:
            if name not in FIELDS:
                raise ValueError(f"{name!r} is not one of the fields {', '.join(FIELDS)}")
        return self


def read_settings(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise VesicaError(f"Cannot read {path}: {error.strerror}; check the path.") from error
    except ValueError as error:
        raise VesicaError(f"{path.name} is not valid TOML: {error}.") from error
