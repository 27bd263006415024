"""A descriptor names a cohort's files and says what their columns mean. See docs/own-data.md."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from vesica.errors import VesicaError
from vesica.vocabulary import CLINICAL_COLUMNS, Endpoint, Scale

FIELDS = ("patient", "tissue", *CLINICAL_COLUMNS)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_table(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


OneOrMore = BeforeValidator(_as_list)
Words = Annotated[list[str], OneOrMore]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Download(Section):
    """Where a file comes from: an address, or what to do by hand."""

    url: str | None = None
    checksum: str | None = None  # "sha256:…" or "md5:…"
    member: str | None = None  # the file's path inside the archive at the address
    instructions: str | None = None


class Input(Section):
    file: Words  # several files are parts of one whole; * and ? match as in a shell
    sheet: str | None = None  # of a workbook, or the object's name in an R file
    optional: bool = False


class Annotation(Input):
    """What a matrix's features stand for: a platform's table, or any other."""

    feature: str | None = None
    gene: str | None = None
    length: str | None = None


class Assay(Input):
    # Where the file does not call samples as the clinical table does: the clinical column that
    # holds its names, less `sample_prefix`.
    sample_column: str | None = None
    sample_prefix: str = ""
    rename: dict[str, str] = {}
    only_known_samples: bool = False  # the file also holds other cohorts' samples


class Layer(Assay):
    scale: Scale
    logged: bool = False  # the file holds log2(x+1) of the scale, as Xena's do
    feature: str | None = None  # the column that names the features
    measure: str | None = None  # of several columns a sample, the one to take
    missing: Annotated[list[float], OneOrMore] = []  # numbers that stand for no value
    annotation: Annotated[Annotation, _as_table("file")] | None = None


class Mutations(Assay):
    sequenced: str | None = None  # a file that lists every sequenced sample, one a line


class Segments(Assay):
    genome: Literal["hg19", "hg38"]


class Clinical(Input):
    """One clinical table. Several are joined on their ids."""

    id: str | None = None  # the first column, if not given
    level: Literal["sample", "patient"] = "sample"  # what the id names
    where: dict[str, Words] = {}  # keep the rows that have one of these values in each column
    transposed: bool = False


class Column(Section):
    """The source of one harmonized field: a column, or one value for the whole cohort."""

    column: str | None = None
    value: str | None = None
    pattern: str | None = None  # a regular expression whose first group is the part to read
    values: dict[str, str] = {}  # the source's words -> the vocabulary's; "" is unknown
    otherwise: str | None = None  # for words that `values` does not list

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.column is None) == (self.value is None):
            raise ValueError("give either column or value")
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
    competing_values: Words = []
    censored_values: Words = []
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
    # Patient ids that mean the same person in every cohort that names the same space.
    id_space: str | None = None
    clinical: Annotated[list[Clinical], OneOrMore] = []
    columns: dict[str, Annotated[Column, _as_table("column")]] = {}
    baseline: Words = []  # original columns that were known when follow-up began
    endpoints: dict[Endpoint, Outcome] = {}
    expression: Annotated[list[Layer], OneOrMore] = []
    mirna: Annotated[list[Layer], OneOrMore] = []
    methylation: Annotated[list[Layer], OneOrMore] = []
    copy_number: Annotated[list[Layer], OneOrMore] = []
    mutations: Annotated[list[Mutations], OneOrMore] = []
    segments: Annotated[list[Segments], OneOrMore] = []
    on_request: Words = []  # large assays, downloaded only when --layers names them
    downloads: dict[str, Annotated[Download, _as_table("url")]] = {}  # by file name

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


def parse_descriptor(settings: Mapping[str, Any], called: str) -> Descriptor:
    try:
        return Descriptor.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(part for part in first["loc"] if isinstance(part, str))
        problem = {
            "extra_forbidden": "there is no such key; check its spelling",
            "missing": "it is required",
        }.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise VesicaError(f"In {called}{', ' if place else ''}{place}: {problem}.") from error
