"""A document's field that holds many bytes, such as pictures. In JSON it is base64."""

import base64

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

AS_BASE64 = PlainSerializer(lambda array: base64.b64encode(array.tobytes()).decode())


def items_of(*shape: int) -> PlainValidator:
    """One or more items, each of that shape."""

    def validate(value: object) -> NDArray[np.uint8]:
        if isinstance(value, str):
            value = np.frombuffer(base64.b64decode(value, validate=True), np.uint8)
        if not isinstance(value, np.ndarray) or value.dtype != np.uint8 or not value.size:
            raise ValueError("must hold at least one sample of 8-bit values, in base64")
        return value.reshape(-1, *shape)

    return PlainValidator(validate)
