"""A frozen classifier as one JSON document."""

import base64
from typing import Any, Literal, Self

import numpy as np
import pydantic
from numpy.typing import NDArray
from pydantic import Field

from vesica.errors import VesicaError
from vesica.models import FrozenModel
from vesica_plugins.classifiers.features import LayerName, Scaling
from vesica_plugins.methods.classifiers import probabilities
from vesica_plugins.signatures.signature import Frozen, Training

from .anonymous import anonymous_training


class Array(Frozen):
    """Little-endian numbers, row after row, in base64."""

    dtype: Literal["<f4", "<f8", "<i4", "<i8"]
    shape: tuple[pydantic.NonNegativeInt, ...]
    data: str

    @classmethod
    def of(cls, array: NDArray[Any]) -> "Array":
        array = array.astype(array.dtype.newbyteorder("<"))
        data = base64.b64encode(array.tobytes()).decode()
        return cls.model_validate({"dtype": array.dtype.str, "shape": array.shape, "data": data})

    def unpacked(self) -> NDArray[Any]:
        packed = base64.b64decode(self.data, validate=True)
        return np.frombuffer(packed, self.dtype).reshape(self.shape)


class Classifier(Frozen):
    """Gives each class a probability, from standardised features."""

    format_version: Literal[1] = 1
    name: str
    title: str
    kind: Literal["classifier"]
    algorithm: Literal["random-forest", "naive-bayes", "adaboost", "network"]
    classes: tuple[str, ...] = Field(min_length=2)
    features: tuple[tuple[LayerName, tuple[str, ...]], ...] = Field(min_length=1)
    scaling: Scaling
    min_share: float = Field(gt=0, le=1)
    min_probability: float = Field(ge=0, le=1)
    training: Training
    arrays: dict[str, Array]

    @pydantic.model_validator(mode="after")
    def _arrays_fit(self) -> Self:
        width = sum(len(names) for _, names in self.features)
        try:
            arrays = self.to_model().arrays
            found = probabilities(self.algorithm, arrays, np.zeros((1, width), np.float32))
            fits = arrays["mean"].shape == arrays["sd"].shape == (width,)
        except (KeyError, IndexError, TypeError, ValueError):
            fits = False
        if not (fits and found.shape == (1, len(self.classes)) and np.isfinite(found).all()):
            raise ValueError("its arrays do not fit its features and classes")
        return self

    @classmethod
    def from_model(cls, model: FrozenModel) -> "Classifier":
        if model.document["algorithm"] == "knn":
            raise VesicaError(
                f"{model.name} is a nearest-neighbour classifier, which consists of its training"
                " patients' values, so it is not exported: train it with another --algorithm."
            )
        training = anonymous_training(Training.model_validate(model.document["training"]))
        arrays = {name: Array.of(array) for name, array in model.arrays.items()}
        own = {"name": model.name, "training": training, "arrays": arrays}
        return cls.model_validate({**model.document, **own})

    def to_model(self) -> FrozenModel:
        document = self.model_dump(mode="json", exclude={"format_version", "name", "arrays"})
        arrays = {name: array.unpacked() for name, array in self.arrays.items()}
        return FrozenModel(self.name, document, arrays)
