from concurrent.futures import ThreadPoolExecutor

import pytest

from federation.client import Client
from federation.database import StoreBusyError
from federation.errors import FederationError, InvalidError, StoreError, UnavailableError
from federation.network import Network, free_address
from federation.repository import Repository, RepositorySettings

FRESH = {"fresh": True, "deadline_s": 60}


def test_a_venue_with_no_ratings_predicts_from_its_partners(stack, stored, planted, federate):
    new, _ = federate(stack, [stored("new"), stored("old", planted())])
    brought = new.predict({"000": 5, "001": 1}, ["002", "003", "002"], **FRESH)
    assert brought.predictions[0].rating > 4 > 2 > brought.predictions[1].rating
    assert new.predict("v", ["002"], **FRESH).unknown_users == ["v"]
    new.rate("v", "000", 5, deadline_s=20), new.rate("v", "001", 1, deadline_s=20)
    assert new.predict("v", ["002", "003", "002"], **FRESH) == brought
    assert {one.item for one in new.top("v", 5, **FRESH).predictions} == {"002", "004", "006", "008", "010"}
    assert len(new.top("v", 99, **FRESH).predictions) == 10
    assert new.predict("v", [], **FRESH).predictions == []


def test_new_ratings_and_deletions_reach_every_members_model(stack, stored, planted, federate):
    north, south = federate(stack, [stored("north", planted()), stored("south")])

    def basis():
        return [client.predict({}, ["new"], **FRESH).predictions[0].basis for client in (north, south)]

    for user in range(9):
        assert basis() == ["unknown-item"] * 2
        south.rate(f"v{user}", "new", 5, deadline_s=20)
    assert basis() == ["item-average"] * 2
    assert [south.forget(f"v{user}", deadline_s=20) for user in range(5)] == [1] * 5
    assert basis() == ["unknown-item"] * 2


def test_repositories_on_two_channels_pool_through_mediators(stack, stored, planted, eventually):
    hub = (free_address(),)
    for name, rows, network in (("north", [], Network(hub)), ("south", planted(), Network((), hub))):
        store = stored(name, rows)
        stack.enter_context(
            Repository(store, RepositorySettings(name, network, channel=name, mediate=("city",)))
        )
    client = stack.enter_context(Client(store.path.with_stem("north")))
    assert len(eventually(lambda: client.top({}, 20, **FRESH).predictions)) == 12


def test_threads_share_a_client(stack, stored, planted, federate):
    (client,) = federate(stack, [store := stored("only", planted())])
    client.close()

    def visit(number):
        client.rate(f"v{number}", f"own-{number}", 3, deadline_s=60)
        return client.predict({"000": 5}, [f"own-{number}"], deadline_s=60).predictions[0].item

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(visit, range(32))) == [f"own-{number}" for number in range(32)]
    assert store.totals().ratings == len(planted()) + 32


def test_mistakes_are_explained(stack, stored, federate):
    (client,) = federate(stack, [stored("only")])
    for call, message in (
        (lambda: client.rate("u", "a", 9, deadline_s=20), "outside the scale of 1 to 5"),
        (lambda: client.rate("u", 7, 3, deadline_s=20), "must be text"),
        (lambda: client.predict({"a": None}, ["b"], **FRESH), "must be a number"),
        (lambda: client.predict({}, [7], **FRESH), "must be text"),
        (lambda: client.predict(7, ["a"], **FRESH), "must be text"),
        (lambda: client.predict({}, "007", **FRESH), "not one id"),
        (lambda: client.predict({}, ["a"] * 200_001, **FRESH), "the limit is 200,000"),
        (lambda: client.predict({}, ["a"], deadline_s=0), "a deadline must be"),
        (lambda: client.top({}, 0, **FRESH), "'top' must be"),
    ):
        with pytest.raises(InvalidError, match=message):
            call()


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (StoreError("full"), StoreError),
        (StoreBusyError("locked"), StoreError),
        (MemoryError(), FederationError),
    ],
)
def test_a_repositorys_own_failure_is_not_blamed_on_the_rating(stack, stored, federate, failure, raised):
    """An app drops a rating that is refused as invalid, and sends any other again."""

    def fail(ratings):
        raise failure

    (client,) = federate(stack, [store := stored("only")])
    store.add = fail
    with pytest.raises(FederationError) as caught:
        client.rate("u", "a", 3, deadline_s=20)
    assert caught.type is raised


def test_a_repository_that_is_not_there_is_unavailable(stored, tmp_path):
    for target in (tmp_path / "nothing.db", stored("idle").path, free_address()):
        with Client(target) as client, pytest.raises(UnavailableError, match=r"no (store|repository)"):
            client.predict({}, ["a"], deadline_s=20)
    assert not (tmp_path / "nothing.db").exists()


def test_a_rating_never_goes_to_a_repository_that_took_over_the_port(stack, stored):
    dead, other = stored("dead"), stored("other")
    dead.save_settings(
        desk=stack.enter_context(Repository(other, RepositorySettings("other"))).desk_address,
        desk_agent="gone",
    )
    with Client(dead.path) as client, pytest.raises(UnavailableError):
        client.rate("u", "a", 3, deadline_s=20)
    assert other.totals().ratings == 0
