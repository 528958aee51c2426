"""The wire format: CBOR maps that carry a version. Any bytes either decode or raise `InvalidError`.

A request is `{v, from, instance, timeout_s, via, body}`. A reply has `body` or `error` in place of the last
three. An array travels as `{type, shape, data}`, with numpy's name for a little-endian type.
"""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

import cbor2
import numpy as np
from numpy.typing import NDArray

from federation.errors import InvalidError
from federation.limits import MAX_MESSAGE_BYTES, checked_id

VERSION = 1
Body = Mapping[str, Any]
Array = NDArray[Any]
_T = TypeVar("_T")
_ARRAY_TYPES = ("<f4", "<f8", "<i4", "<i8")


class Fields:
    """A map from another process. Each accessor checks what it hands out."""

    def __init__(self, content: object) -> None:
        if not isinstance(content, dict):
            raise InvalidError(f"malformed message: expected a map, found {type(content).__name__}")
        self.content: dict[Any, Any] = content

    def has(self, name: str) -> bool:
        return self.content.get(name) is not None

    def get(self, name: str, kind: type[_T]) -> _T:
        value = self.content.get(name)
        if not isinstance(value, kind):
            raise InvalidError(f"malformed message: '{name}' must be of type {kind.__name__}")
        return value

    def fields(self, name: str) -> "Fields":
        return Fields(self.get(name, dict))

    def id(self, name: str) -> str:
        return checked_id(self.content.get(name), f"'{name}'")

    def ids(self, name: str, most: int, *, distinct: bool = True) -> list[str]:
        values = self.get(name, list)
        if len(values) > most:
            raise InvalidError(f"'{name}' has {len(values):,} entries, and the limit is {most:,}")
        ids = [checked_id(value, f"each of '{name}'") for value in values]
        if distinct and len(set(ids)) < len(ids):
            raise InvalidError(f"malformed message: '{name}' repeats an entry")
        return ids

    def texts(self, name: str) -> dict[str, str]:
        mapping = self.get(name, dict)
        if not all(isinstance(key, str) and isinstance(value, str) for key, value in mapping.items()):
            raise InvalidError(f"malformed message: '{name}' must map text to text")
        return mapping

    def number(self, name: str, low: float = -1e30, high: float = 1e30) -> float:
        value = self.content.get(name)
        if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
            raise InvalidError(f"malformed message: '{name}' must be a number from {low:g} to {high:g}")
        return float(value)

    def array(self, name: str, *shape: int | None, low: float = -1e30, high: float = 1e30) -> Array:
        """A read-only array of this shape, where None stands for any length. It holds no NaN."""
        packed = self.fields(name)
        kind, found, data = packed.get("type", str), packed.get("shape", list), packed.get("data", bytes)
        if (
            kind not in _ARRAY_TYPES
            or len(found) != len(shape)
            or not all(type(length) is int and 0 <= length <= MAX_MESSAGE_BYTES for length in found)
            or any(wanted not in (None, length) for wanted, length in zip(shape, found, strict=True))
            or math.prod(found) * np.dtype(kind).itemsize != len(data)
        ):
            raise InvalidError(f"malformed message: '{name}' must be an array of shape {shape}")
        values = np.frombuffer(data, kind).reshape(found)
        if values.size and not low <= values.min() <= values.max() <= high:
            raise InvalidError(f"malformed message: '{name}' must hold numbers from {low:g} to {high:g}")
        return values

    def indices(self, name: str, *shape: int | None, below: int) -> Array:
        return self.array(name, *shape, low=0, high=below - 1).astype(np.intp)


def encode(message: Body) -> bytes:
    try:
        data = cbor2.dumps({"v": VERSION, **message}, default=_encode_numpy)
    except (cbor2.CBOREncodeError, UnicodeEncodeError) as error:
        raise InvalidError(f"cannot send this message: {error}") from error
    check_size(len(data))
    return data


def decode(data: bytes) -> Fields:
    check_size(len(data))
    try:
        content = cbor2.loads(data)
    except Exception as error:  # cbor2 lets the errors of its tag decoders through, whatever their class.
        raise InvalidError("malformed message: it is not CBOR") from error
    message = Fields(content)
    if message.number("v") != VERSION:
        raise InvalidError(
            f"the message has version {message.number('v'):g}, and this member speaks version {VERSION}. "
            "Upgrade the older side."
        )
    return message


def check_size(size_bytes: int) -> None:
    if size_bytes > MAX_MESSAGE_BYTES:
        raise InvalidError(f"oversized message: {size_bytes:,} bytes, and the limit is {MAX_MESSAGE_BYTES:,}")


def _encode_numpy(encoder: cbor2.CBOREncoder, value: object) -> None:
    if isinstance(value, np.generic):
        encoder.encode(value.item())
    elif isinstance(value, np.ndarray):
        little = value.astype(value.dtype.newbyteorder("<"), copy=False)
        encoder.encode({"type": little.dtype.str, "shape": little.shape, "data": little.tobytes()})
    else:
        raise InvalidError(f"cannot send a value of type {type(value).__name__}")
