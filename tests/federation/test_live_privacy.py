"""What crosses the link between two repositories, read from the TCP stream itself."""

import io
import re
import struct
from collections import defaultdict
from contextlib import ExitStack

import cbor2
import numpy as np
import pytest

from federation.channel import Agent
from federation.client import DESK_CHANNEL
from federation.errors import InvalidError
from federation.factors import ROUNDS, WIDTH
from federation.messages import Fields
from federation.neighbours import UNIT, Neighbours
from federation.network import Network
from federation.ratings import Ratings

ODD_RATING = 3.14159
HELLO = {"low", "high", "revision", "model", "fitting"}
COUNTS = {"revision", "items", "raters", "sums"}
EVIDENCE = {"columns", "gradients", "users", "tastes", "taste_products", "curvature", "squared_error"}


def replies(wire, sender):
    """Messages this small are never fragmented, so each lies whole in the stream."""
    found = [
        cbor2.load(io.BytesIO(stream[start.start() - 1 :]))
        for stream in map(bytes, wire.streams)
        for start in re.finditer(re.escape(b"\x61v\x01\x64from"), stream)
    ]
    return [
        Fields(message["body"]) for message in found if message["from"] == sender and "via" not in message
    ]


def sums_sent(wire, sender):
    bodies = [body.content for body in replies(wire, sender) if body.content.keys() in (COUNTS, EVIDENCE)]
    return [{**body, "revision": None} for body in bodies]


def test_replies_hold_only_sums_over_five_users(stack, stored, federate, planted, wire):
    theirs = planted(9, prefix="southerner", density=0.6)
    theirs += [(f"southerner-{user}", "rare-item", ODD_RATING) for user in range(4)]
    by_item = defaultdict(list)
    for _, item, value in theirs:
        by_item[item].append(value)
    enough = sorted(item for item, values in by_item.items() if len(values) >= 5)
    assert 2 < len(enough) < len(by_item) - 2

    north, south = federate(stack, [stored("north", planted()), stored("south", theirs)], wire.to, grace_s=60)
    for client in (north, south):
        assert not client.predict({"000": ODD_RATING}, ["asked-about"], fresh=True, deadline_s=60).partial
    south.top("southerner-0", deadline_s=20)
    south.rate("southerner-new", "000", ODD_RATING, deadline_s=20)

    heard = replies(wire, "south")
    assert {frozenset(body.content) for body in heard} == set(map(frozenset, (HELLO, COUNTS, EVIDENCE)))
    assert sum(body.content.keys() == EVIDENCE for body in heard) == ROUNDS
    for body in heard:
        if body.content.keys() == COUNTS:
            assert body.content["items"] == enough
            assert not (body.array("raters", None, low=5) % 5).any()
        elif body.content.keys() == EVIDENCE:
            assert [f"{column:03}" for column in body.array("columns", None)] == enough
            assert body.array("gradients", None, WIDTH).shape[0] == len(enough)
            assert body.number("users") >= 5 / 2
    everything = b"".join(wire.streams)
    private = [b"southerner", b"user-", b"rare-item", b"asked-about"]
    private += [struct.pack(layout, ODD_RATING) for layout in ("<d", ">d", "<f", ">f")]
    assert [secret for secret in private if secret in everything] == []


def test_ratings_below_the_floor_change_no_byte_of_any_sum(stored, federate, planted, wire):
    stores = [stored("north", planted()), stored("south", planted(10, prefix="southerner", density=1))]
    sent = []
    for _ in range(2):
        wire.streams.clear()
        with ExitStack() as stack:
            north, _ = federate(stack, stores, wire.to, grace_s=60)
            assert not north.top({}, fresh=True, deadline_s=60).partial
        sent.append(sums_sent(wire, "south"))
        stores[1].add([(f"newcomer-{user}", f"{item:03}", 5) for user in range(4) for item in range(12)])
        stores[1].add([("southerner-0", "rare-item", 1)])
    assert len(sent[0]) == 1 + ROUNDS
    assert sent[0] == sent[1]


def test_a_repository_of_four_users_sends_nothing_about_them(stack, stored, federate, planted, wire):
    stores = [stored("north", planted()), stored("south", planted(4, density=1))]
    north, _ = federate(stack, stores, wire.to, grace_s=60)
    assert not north.top({}, fresh=True, deadline_s=60).partial
    sent = sums_sent(wire, "south")
    assert len(sent) == 1 + ROUNDS
    for body in sent:
        assert not any(any(value["data"]) if isinstance(value, dict) else value for value in body.values())


def test_a_partner_gets_neither_the_desk_nor_the_papers_schemes(stack, stored, federate, planted, eventually):
    hubs = []
    stores = [stored("north", planted()), stored("south")]
    north, _ = federate(stack, stores, lambda address: hubs.append(address) or address)
    partner = stack.enter_context(Agent("partner", Network(connect=tuple(hubs))))
    eventually(lambda: "north" in partner.tune("ratings").ask("hello", {}, repr, 20).answers)
    for channel in ("ratings", DESK_CHANNEL):
        for role in ("predict", "write", "geographical", "candidates", "overlaps"):
            assert list(partner.tune(channel).send(role, {"user": "user-0", "forget": True}, 20)) == []
    with pytest.raises(InvalidError, match="does not allow the scheme"):
        north.predict("user-0", ["000"], scheme="geographical", deadline_s=20)


def test_only_ids_cross_in_the_topical_scheme(stack, stored, federate, planted, wire):
    stores = [stored("north", planted()), stored("south", planted(seed=1))]
    north, _ = federate(stack, stores, wire.to, schemes=("topical",))
    north.predict("user-0", ["000"], scheme="topical", deadline_s=60)
    (body,) = [body for body in replies(wire, "south") if body.content.keys() != HELLO]
    assert body.content.keys() == {"users", "rows", "named"}
    assert set(body.content["users"]) == {f"user-{user}" for user in range(2, 40, 2)}
    assert b"<f" not in b"".join(wire.streams)


def test_neighbours_sums_are_padded_to_the_floor_or_withheld():
    held = Ratings.of([(f"u{n}", "a", 4.0) for n in range(8)] + [(f"u{n}", "b", 4.0) for n in range(4)])
    weights = np.array([[8, 7, 6, 5, 4, 3, 2, 1]]) * UNIT // 10
    found = Neighbours.find(held, np.full(8, 3.0), weights, np.zeros(4, int), np.array([0, 0, 0, 1]), floor=5)
    assert found.best()[0].tolist() == [8, 8, 8, 0]
    _, totals = found.sums(np.array([8, 3, 9, 0]) * UNIT // 10)
    assert totals == pytest.approx([0.8 + 0.7 + 0.6 + 0.5 + 0.4, 3.3, 0, 0])
