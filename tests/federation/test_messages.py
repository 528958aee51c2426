from contextlib import suppress

import cbor2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from federation import messages
from federation.blurring import Shared
from federation.errors import InvalidError
from federation.factor_messages import read_model
from federation.factors import Counts, Fit
from federation.ratings import Ratings


def test_the_bytes_of_a_message():
    data = messages.encode({"a": np.array([1, 2], ">i4")})
    assert cbor2.loads(data) == {"v": 1, "a": {"type": "<i4", "shape": [2], "data": b"\1\0\0\0\2\0\0\0"}}
    assert messages.decode(data).array("a", None).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not CBOR"),
        (b"\x81" * 100_000, "not CBOR"),
        (b"\x5b" + b"\x7f" * 8, "not CBOR"),
        (cbor2.dumps([1]), "expected a map"),
        (cbor2.dumps({}), "'v' must be a number"),
        (cbor2.dumps({"v": 2}), "version 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_bytes_are_named(data, message):
    with pytest.raises(InvalidError, match=message):
        messages.decode(data)


@pytest.mark.parametrize(
    "change",
    [
        {"type": "O"},
        {"shape": [3]},
        {"shape": [-2]},
        {"shape": [2, 1]},
        {"data": b"\xff" * 8},
        {"data": "text"},
    ],
)
def test_bad_arrays_are_refused(change):
    with pytest.raises(InvalidError):
        messages.Fields({"a": {"type": "<f4", "shape": [2], "data": bytes(8), **change}}).array("a", None)


@settings(max_examples=300)
@given(st.integers(0, 10**6), st.binary(min_size=1, max_size=3))
def test_a_damaged_model_is_refused_or_still_well_formed(place, damage):
    counts = Counts.of(Shared(Ratings.of([("u", "a", 3.0)])))
    data = bytearray(messages.encode(vars(Fit([counts], (1, 5)).model)))
    place %= len(data)
    data[place : place + len(damage)] = damage
    with suppress(InvalidError):
        model = read_model(messages.decode(bytes(data)))
        assert np.isfinite(model.vectors).all() and len(model.vectors) == len(model.items) + 1
