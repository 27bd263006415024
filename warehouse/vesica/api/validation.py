"""The main job: test a signature on every cohort that can take it, and give the verdict."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from psycopg.types.json import Jsonb

from vesica import registry
from vesica.api.summaries import restore_summaries
from vesica.api.warehouse import Warehouse
from vesica.errors import VesicaError
from vesica.library import Library, similar
from vesica.vocabulary import ENDPOINTS
from vesica_plugins.analyses.validate import validate as validate_one
from vesica_plugins.signatures.signature import Cutoff, Signature, find_signature
from vesica_plugins.signatures.training import declared_training, training_cohort
from vesica_plugins.validation.flow import Validated, validate_everywhere
from vesica_plugins.validation.options import CUTOFF_RULES
from vesica_plugins.validation.subject import describe

_FILE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".json", ".gz", ".parquet")


def validate(
    warehouse: Warehouse,
    signature: str | Path,
    cohorts: Sequence[str] = (),
    endpoints: Sequence[str] = (),
    *,
    where: str | None = None,
    trained_on: Sequence[str] = (),
    trained_endpoint: str | None = None,
    z_score: bool = False,
    sheet: str | None = None,
    **options: Any,
) -> Validated:
    """`signature` is a file, or the name of a signature, score, grouping, clinical column or gene.

    `options` are those of the analysis `validate`: horizon, roc, cutoff, adjust, partial, random
    and seed. For a table, a number as `cutoff` is frozen with it. Raises where no cohort takes it.
    """
    cohorts, endpoints, trained_on = (_as_list(x) for x in (cohorts, endpoints, trained_on))
    library, name = warehouse.library, str(signature)
    given = {"signature": name, "trained_on": trained_on, **options}
    checked = validate_one.parse(given).model_dump(include={"cutoff", "trained_on"})
    _check_names(library, cohorts, [*endpoints, *filter(None, [trained_endpoint])])
    from_file = is_file(signature, library)
    if name not in library.models:
        name = next((model for model in library.models if model.lower() == name.lower()), name)
    frozen = _read(Path(signature), library, sheet) if from_file else find_signature(library, name)
    is_table = from_file and ".json" not in map(str.lower, Path(signature).suffixes)
    if z_score and not (frozen and is_table and frozen.kind == "linear"):
        raise VesicaError("--z-score goes with a table of genes and coefficients; leave it out.")
    # A published signature cannot be changed, so what is said of its training goes with each run.
    is_open = frozen and not from_file and not frozen.training and name in registry.signatures()
    if is_open and trained_endpoint:
        raise VesicaError(f"--trained-endpoint cannot be added to the published {name}: omit it.")
    if frozen is None or is_open:
        options["trained_on"] = checked["trained_on"]
        if checked["trained_on"]:
            _restate_training(warehouse, name, checked["trained_on"])
    else:
        changes = _training(frozen, checked["trained_on"], trained_endpoint, library)
        changes |= {"transform": "cohort-z"} if z_score else {}
        if is_table and checked["cutoff"] not in CUTOFF_RULES:
            changes["cutoff"] = Cutoff(value=options.pop("cutoff"), source="given with the table")
        name = frozen.name
        save_signature(warehouse, frozen.model_copy(update=changes))
    done = validate_everywhere(warehouse.steps, name, cohorts, endpoints, where, **options)
    restore_summaries(warehouse.steps)
    if not done.verdicts:
        raise VesicaError(_why_nothing(done, warehouse.library))
    return done


def _restate_training(warehouse: Warehouse, name: str, trained_on: list[str]) -> None:
    """Run again what was validated under another account, or a training cohort stays "external"."""
    outdated = warehouse.db.execute(
        """select cohort, options from core.runs
        where is_current and analysis = 'validate' and name = %s and options -> 'trained_on' <> %s
        order by run_id""",
        [name, Jsonb(trained_on)],
    )
    for cohort, options in outdated.fetchall():
        warehouse.steps.attempt("validate", cohort, **options | {"trained_on": trained_on})


def _as_list(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _check_names(library: Library, cohorts: list[str], endpoints: list[str]) -> None:
    if not len(library.cohorts):
        raise VesicaError("No cohort is loaded: see `vesica load --help`, or try `vesica demo`.")
    for cohort in cohorts:
        library.cohort(cohort)
    if unknown := [endpoint for endpoint in endpoints if endpoint not in ENDPOINTS]:
        raise VesicaError(f"{unknown[0]!r} is no endpoint: choose from {', '.join(ENDPOINTS)}.")


def is_file(signature: str | Path, library: Library) -> bool:
    if isinstance(signature, Path) or signature.lower().endswith(_FILE_ENDINGS):
        return True
    return signature not in library.models and len(signature) < 255 and Path(signature).is_file()


def _read(path: Path, library: Library, sheet: str | None) -> Signature:
    from vesica.api.signature_files import read_signature

    return read_signature(path, library.catalogue, sheet)


def _training(
    signature: Signature, names: list[str], endpoint: str | None, library: Library
) -> dict[str, Any]:
    """What the user adds about its training. What is on record cannot be taken back."""
    training = declared_training(names, library)
    if signature.training is not None:
        is_other = training and training.cohorts != signature.training.cohorts
        if is_other or endpoint not in (None, signature.endpoint):
            raise VesicaError(
                f"{signature.name} is on record as trained on {describe(signature.training)}:"
                " leave out --trained-on and --trained-endpoint, or give its table again."
            )
        return {}
    if training is None:
        return {}
    changes: dict[str, Any] = {"training": training, "endpoint": endpoint or signature.endpoint}
    if (cohort := training_cohort(training, library)) is not None:
        usual = next((name for name in ENDPOINTS if name in cohort.endpoints), None)
        changes["endpoint"] = changes["endpoint"] or usual
        if "expression" in cohort.layers:
            changes["unit"] = signature.unit or cohort.layer().unit
    return changes


def save_signature(warehouse: Warehouse, signature: Signature) -> None:
    models, model = warehouse.library.models, signature.to_model()
    if model.name in models:
        if find_signature(warehouse.library, model.name) == signature:
            return
        if model.name in registry.signatures() or not find_signature(warehouse.library, model.name):
            raise VesicaError(f"The name {model.name} is taken by another model: rename the file.")
    warehouse.save_model(model)


def _why_nothing(done: Validated, library: Library) -> str:
    reasons, absent = list(done.skipped.values()), f"or gene called {done.name!r}"
    is_only_cause = all(absent in r or "endpoint" in r or "no follow-up" in r for r in reasons)
    if done.name not in library.models and any(absent in r for r in reasons) and is_only_cause:
        return (
            f"{done.name!r} is no file, signature, score, grouping, clinical column or gene"
            f"{similar(done.name, library.models)}: see `vesica list signatures`."
        )
    if len(reasons) == 1:
        return reasons[0]
    return "\n  ".join([f"No cohort can take {done.name}:", *reasons])
