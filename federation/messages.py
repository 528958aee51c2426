"""The wire format: CBOR maps that carry a version. Any bytes either decode or raise `InvalidError`.

A request is `{v, from, instance, timeout_s, via, body}`. A reply has `body` or `error` in place of the last
three. An array travels as `{type, shape, data}`, with numpy's name for a little-endian type.
"""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

import cbor2
import msgspec
import numpy as np

from federation.errors import InvalidError
from federation.limits import MAX_ID_CHARACTERS, MAX_MESSAGE_BYTES
from federation.ratings import Array

VERSION = 1
Body = Mapping[str, Any]
_T = TypeVar("_T")
_Id = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_ID_CHARACTERS)]
_AN_ID = f"text of 1 to {MAX_ID_CHARACTERS} characters"


class _PackedArray(msgspec.Struct):
    type: Literal["<f4", "<f8", "<i4", "<i8"]
    shape: list[Annotated[int, msgspec.Meta(ge=0, le=MAX_MESSAGE_BYTES)]]
    data: bytes


class Fields:
    """A map from another process. Each accessor checks what it hands out."""

    def __init__(self, content: object) -> None:
        if not isinstance(content, dict):
            raise InvalidError(f"malformed message: expected a map, found {type(content).__name__}")
        self.content: dict[Any, Any] = content

    def has(self, name: str) -> bool:
        return self.content.get(name) is not None

    def get(self, name: str, kind: type[_T]) -> _T:
        value: _T = self._converted(name, kind, f"of type {kind.__name__}")
        return value

    def fields(self, name: str) -> "Fields":
        return Fields(self.get(name, dict))

    def id(self, name: str) -> str:
        return str(self._converted(name, _Id, _AN_ID))

    def ids(self, name: str, most: int, *, distinct: bool = True) -> list[str]:
        ids: list[str] = self._converted(name, list[_Id], f"{_AN_ID}, for each entry of a list")
        if len(ids) > most:
            raise InvalidError(f"'{name}' has {len(ids):,} entries, and the limit is {most:,}")
        if distinct and len(set(ids)) < len(ids):
            raise InvalidError(f"malformed message: '{name}' repeats an entry")
        return ids

    def texts(self, name: str) -> dict[str, str]:
        return dict(self._converted(name, dict[str, str], "a map from text to text"))

    def number(self, name: str, low: float = -1e30, high: float = 1e30) -> float:
        expected = f"a number from {low:g} to {high:g}"
        value: float = self._converted(name, float, expected)
        if not low <= value <= high:
            raise _malformed(name, expected)
        return value

    def array(self, name: str, *shape: int | None, low: float = -1e30, high: float = 1e30) -> Array:
        """A read-only array of this shape, where None stands for any length. It holds no NaN."""
        expected = f"an array of shape {shape}"
        packed: _PackedArray = self._converted(name, _PackedArray, expected)
        if (
            len(packed.shape) != len(shape)
            or any(wanted not in (None, length) for wanted, length in zip(shape, packed.shape, strict=True))
            or math.prod(packed.shape) * np.dtype(packed.type).itemsize != len(packed.data)
        ):
            raise _malformed(name, expected)
        values = np.frombuffer(packed.data, packed.type).reshape(packed.shape)
        if values.size and not low <= values.min() <= values.max() <= high:
            raise _malformed(name, f"an array of numbers from {low:g} to {high:g}")
        return values

    def indices(self, name: str, *shape: int | None, below: int) -> Array:
        return self.array(name, *shape, low=0, high=below - 1).astype(np.intp)

    def _converted(self, name: str, kind: Any, expected: str) -> Any:
        try:
            return msgspec.convert(self.content.get(name), kind, builtin_types=(bytes,))
        except (msgspec.ValidationError, OverflowError) as error:
            raise _malformed(name, expected) from error


def _malformed(name: str, expected: str) -> InvalidError:
    return InvalidError(f"malformed message: '{name}' must be {expected}")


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
