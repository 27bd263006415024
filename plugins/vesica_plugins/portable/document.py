"""The exported file, and its JSON Schema."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import pydantic

from vesica.errors import VesicaError
from vesica.library import Library
from vesica.models import FrozenModel
from vesica_plugins.classifiers.frozen import KIND as CLASSIFIER
from vesica_plugins.signatures.freezing import for_new_patients
from vesica_plugins.signatures.signature import Signature

from .anonymous import anonymous_signature
from .classifier_file import Classifier

Document = Annotated[Signature | Classifier, pydantic.Field(discriminator="kind")]
_DOCUMENT: pydantic.TypeAdapter[Document] = pydantic.TypeAdapter(Document)


def json_schema() -> str:
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A signature or classifier exported by vesica",
    }
    return json.dumps(head | _DOCUMENT.json_schema(), indent=2) + "\n"


def to_json(model: FrozenModel, library: Library) -> str:
    """With what the training cohort adds to it, since the other warehouse may lack that cohort."""
    document: Document
    if model.kind == CLASSIFIER:
        document = Classifier.from_model(model)
    else:
        document = anonymous_signature(for_new_patients(Signature.from_model(model), library))
    return document.model_dump_json(indent=2, exclude_none=True) + "\n"


def from_document(document: Mapping[str, Any], source: str) -> FrozenModel:
    if (version := document.get("format_version", 1)) not in (1, 2):
        raise VesicaError(
            f"{source} is in format {version!r}, and this vesica reads 1 and 2: upgrade vesica."
        )
    if "kind" not in document:
        raise VesicaError(f"{source} is no signature: make one with `vesica signature export`.")
    try:
        return _DOCUMENT.validate_python(document).to_model()
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"{part}: " for part in first["loc"][1:] if part != "Term")
        raise VesicaError(
            f"{source} cannot be read ({place}{first['msg']}): export it again."
        ) from None
