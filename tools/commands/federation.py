"""`tagtrail federation`: run a ratings repository, ask it for predictions, and measure the schemes."""

import json
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from federation import limits
from federation.errors import FederationError
from tagformat.text import printable
from tools.command_line import options
from tools.tables.options import TableOptions, ratings_options

if TYPE_CHECKING:
    from federation.store import Store

_DEFAULT_ADDRESS = "127.0.0.1:7447"
_NOTICE_OF_EXPIRY = timedelta(days=90)
_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_EXISTING = click.Path(exists=True, path_type=Path)

_store = click.argument("store", type=_FILE)
_scheme = click.option(
    "--scheme", type=click.Choice(limits.SCHEMES), default=limits.DEFAULT_SCHEME, show_default=True
)
_scale = click.option(
    "--scale",
    type=(float, float),
    metavar="LOW HIGH",
    help="The ratings' scale in a new store.  [default: 1 5]",
)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FederationError as error:
            raise click.ClickException(str(error)) from error


@click.group("federation", cls=_Group)
def command() -> None:
    """Predict ratings across venues that each keep their own."""


@command.command()
@_store
@click.option("--ratings", type=_EXISTING, help="Load this table or MovieLens folder first.")
@_scale
@click.option("--name", help="What partners call this repository.  [default: the store's file name]")
@click.option(
    "--listen",
    multiple=True,
    metavar="[HOST:]PORT",
    help=f"Accept partners here.  [default: {_DEFAULT_ADDRESS}, unless you --connect]",
)
@click.option("--connect", multiple=True, metavar="[HOST:]PORT", help="Any member that listens. Repeatable.")
@click.option("--certificates", type=_FOLDER, help="This member's folder. Required beyond loopback.")
@click.option("--channel", default="ratings", show_default=True, help="The channel to tune into.")
@click.option("--mediate", multiple=True, metavar="CHANNEL", help="Carry requests to and from this channel.")
@click.option(
    "--expect", multiple=True, metavar="NAME", help="Miss this partner even before it has answered."
)
@click.option("--drop", multiple=True, metavar="NAME", help="Stop missing a partner that has left for good.")
@click.option(
    "--allow",
    multiple=True,
    type=click.Choice(limits.SCHEMES[1:]),
    help="Also run this scheme, which tells partners something about single users.",
)
@click.option(
    "--floor",
    type=click.IntRange(1),
    default=limits.FLOOR,
    show_default=True,
    help="The fewest users in any sum that partners see. 1 is off.",
)
@click.option("--desk", metavar="[HOST:]PORT", help="For your own devices.  [default: a free loopback port]")
@click.option("--desk-certificates", type=_FOLDER, help="Required for a desk beyond loopback.")
@ratings_options
def serve(store: Path, table: TableOptions, **given: Any) -> None:
    """Run the repository whose ratings are in the file STORE, until Ctrl-C."""
    from federation.network import Network
    from federation.repository import Repository, RepositorySettings
    from federation.store import Store

    if given["desk_certificates"] and not given["desk"]:
        raise click.UsageError("--desk-certificates needs --desk.")
    listen = given["listen"] or (() if given["connect"] else (_DEFAULT_ADDRESS,))
    settings = RepositorySettings(
        name=given["name"] or store.stem,
        network=Network(listen, given["connect"], given["certificates"]),
        desk=Network((given["desk"],), (), given["desk_certificates"]) if given["desk"] else None,
        channel=given["channel"],
        mediate=given["mediate"],
        schemes=(limits.DEFAULT_SCHEME, *given["allow"]),
        floor=given["floor"],
    )
    for folder in filter(None, (given["certificates"], given["desk_certificates"])):
        from federation.certificates import date_problem

        if problem := date_problem(folder, _NOTICE_OF_EXPIRY):
            click.echo(problem, err=True)
    if given["ratings"]:
        click.echo(_load(store, given["ratings"], given["scale"], table)[1])
    opened = Store(store, create=True, scale=given["scale"])
    if given["expect"] or given["drop"]:
        opened.change_partners(given["expect"], given["drop"])
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("federation").setLevel(logging.INFO)
    with suppress(KeyboardInterrupt), Repository(opened, settings) as repository:
        links = [f"listening on {one}" for one in listen] + [f"dialling {one}" for one in given["connect"]]
        click.echo(
            f"Serving {opened.setting('ratings'):,} ratings as '{settings.name}' on channel "
            f"'{settings.channel}', {', '.join(links)}. The desk is at {repository.desk_address}."
        )
        while True:  # Windows delivers no Ctrl-C during an endless wait.
            time.sleep(60)


@command.command()
@click.argument("repository")
@click.option("--user", help="A user stored in this repository.")
@click.option("--rated", multiple=True, metavar="ITEM=RATING", help="Or a visitor's rating. Repeatable.")
@click.option("--item", "items", multiple=True, help="Predict this item. Repeatable.")
@click.option("--top", type=click.IntRange(1), help="Or list the best unrated items.  [default: 10]")
@_scheme
@click.option("--deadline", type=float, default=10, show_default=True, help="Seconds to wait at most.")
@click.option("--certificates", type=_FOLDER, help="For a desk that has --desk-certificates.")
@options.json_option
def predict(repository: str, user: str | None, items: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Predict ratings, or list someone's top items.

    REPOSITORY is a store that is being served on this machine, or the HOST:PORT of a desk.
    """
    from federation.client import Client

    if (user is not None and given["rated"]) or (items and given["top"]):
        raise click.UsageError("Give --user or --rated, and --item or --top, but not both of a pair.")
    who = user if user is not None else dict(map(_split_rating, given["rated"]))
    how = {"scheme": given["scheme"], "deadline_s": given["deadline"], "fresh": True}
    with Client(repository, given["certificates"]) as client:
        answer = client.predict(who, items, **how) if items else client.top(who, given["top"] or 10, **how)
    lines = [f"{one.rating:.2f}  {printable(one.item)}  ({one.basis})" for one in answer.predictions]
    report = {
        **asdict(answer),
        "partial": answer.partial,
        "missing": [*answer.missing],
        "why": answer.missing,
    }
    _report(as_json, report, "\n".join(lines) or "No unrated item has enough raters yet.")
    if answer.unknown_users:
        click.echo(f"This repository has no rating by user {user!r}.", err=True)
    for name, reason in answer.missing.items():
        click.echo(printable(f"Partial answer: {name} is missing ({reason})."), err=True)
    if answer.stale:
        click.echo("The newest ratings are not in the model yet.", err=True)


@command.command()
@_store
@click.argument("ratings", type=_EXISTING)
@_scale
@options.json_option
@ratings_options
def load(
    store: Path, ratings: Path, scale: tuple[float, float] | None, as_json: bool, table: TableOptions
) -> None:
    """Add a table or MovieLens folder of RATINGS to STORE, whether or not it is being served."""
    _report(as_json, *_load(store, ratings, scale, table))


@command.command()
@_store
@click.argument("user")
@click.argument("item")
@click.argument("rating", type=float)
def rate(store: Path, user: str, item: str, rating: float) -> None:
    """Add or replace one rating."""
    _open(store).add([(user, item, rating)])
    click.echo(f"Stored {rating:g} for item {item} by user {user}.")


@command.command()
@_store
@click.argument("user")
@options.json_option
def forget(store: Path, user: str, as_json: bool) -> None:
    """Erase everything that STORE holds about USER."""
    erased = _open(store).forget(user)
    text = f"Erased {erased:,} ratings by user {user}." if erased else f"User {user!r} has no ratings here."
    _report(as_json, {"user": user, "erased": erased}, text)


@command.command()
@click.argument("folder", type=_FOLDER)
@click.argument("members", nargs=-1, required=True, metavar="NAME[=HOST,...]...")
def certificates(folder: Path, members: tuple[str, ...]) -> None:
    """Make mutual TLS certificates in FOLDER. Run it again to add members.

    A member that listens needs the host names or IP addresses at which the others dial it.
    """
    from federation.certificates import AUTHORITY_FOLDER, issue

    named = (member.partition("=") for member in members)
    for made in issue(folder, {name: hosts.split(",") if hosts else [] for name, _, hosts in named}):
        click.echo(f"Give {made} to {made.name}, for --certificates.")
    click.echo(f"Keep {folder / AUTHORITY_FOLDER} to yourself: whoever has it can admit members.")


@command.command()
@click.argument("data", type=_EXISTING)
@click.option(
    "--repositories", type=click.IntRange(1, limits.MAX_LOCAL_REPOSITORIES), default=4, show_default=True
)
@_scheme
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--floor", type=click.IntRange(1), help="The privacy floor. 1 is off.  [default: 5; off for the figures]"
)
@click.option("--predictions", type=_FILE, help="Write user,item,rating,predicted to this CSV file.")
@click.option("--out", type=_FOLDER, help="Also redraw the paper's Figures 2 and 3 in this folder.")
@click.option("--runs", type=click.IntRange(1), default=10, show_default=True, help="Runs for the figures.")
@options.json_option
@ratings_options
def evaluate(
    data: Path, repositories: int, scheme: str, seed: int, as_json: bool, table: TableOptions, **given: Any
) -> None:
    """Spread DATA over repository processes, hold out a tenth, and report the error of predicting it."""
    from tools.ratings import conversion
    from tools.studies.second_paper import trial as trials
    from tools.tables.ratings import read_ratings

    for folder in (given["out"], given["predictions"] and given["predictions"].parent):
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    if given["predictions"] and given["predictions"].resolve() == data.resolve():
        raise click.UsageError("--predictions would overwrite DATA.")
    ratings = read_ratings(data, table)
    click.echo(f"Read {ratings.summary()}.", err=True)
    floor, started = given["floor"] or limits.FLOOR, time.perf_counter()
    with trials.started(ratings, repositories, seed, [scheme], floor) as trial:
        accuracy = trial.run(scheme)
    low, high = conversion.scale(ratings)
    report = {
        "scheme": scheme,
        "repositories": repositories,
        "seed": seed,
        "floor": floor,
        "train": len(ratings) - len(trial.test),
        "test": len(trial.test),
        "mae": accuracy.mae,
        "normalised_mae": accuracy.mae / (high - low),
        "rmse": accuracy.rmse,
        "personal": accuracy.personal,
        "seconds": time.perf_counter() - started,
    }
    lines = [
        "MAE {mae:.4f} and RMSE {rmse:.4f} on {test:,} held-out ratings, {personal:.1%} without a fallback.",
        "Scheme {scheme}, repositories {repositories}, floor {floor}, seed {seed}, {seconds:.1f} s.",
    ]
    lines = [line.format(**report) for line in lines]
    if given["predictions"]:
        conversion.write_predictions(
            given["predictions"], conversion.table(ratings, trial.test), accuracy.predicted
        )
    if given["out"]:
        from tools.studies.second_paper import experiments, figures

        found = experiments.run(ratings, repositories, range(seed, seed + given["runs"]), given["floor"] or 1)
        written, claims = figures.write(found, given["out"]), experiments.claims(found)
        report["claims"] = [{**claim._asdict(), "holds": claim.holds} for claim in claims]
        report["files"] = [str(path) for path in written]
        lines += [
            f"\nPublished: {one.published}\nOurs: {one.ours}\nVerdict: {one.verdict}." for one in claims
        ]
        lines.append(f"\nWrote {', '.join(path.name for path in written)} in {given['out']}.")
    _report(as_json, report, "\n".join(lines))


def _open(store: Path) -> "Store":
    from federation.store import Store

    return Store(store)


def _load(
    path: Path, source: Path, scale: tuple[float, float] | None, table: TableOptions
) -> tuple[dict[str, int], str]:
    from federation.store import Store
    from tools.ratings import conversion
    from tools.tables.ratings import read_ratings

    ratings = read_ratings(source, table)
    # Checked before a store is made, which would fix the wrong scale for good.
    given, (low, high) = conversion.values(ratings), scale or limits.DEFAULT_SCALE
    if not path.exists() and len(given) and not low <= given.min() <= given.max() <= high:
        raise click.ClickException(
            f"{source} has ratings from {given.min():g} to {given.max():g}, outside the scale of {low:g} to "
            f"{high:g}. Give yours with --scale LOW HIGH."
        )
    store = Store(path, create=True, scale=scale)
    added, totals = store.add(conversion.table(ratings), conversion.traits(ratings)), store.totals()
    text = (
        f"Read {ratings.summary()}.\n{added.new:,} are new and {added.changed:,} replace an earlier rating. "
        f"{path} holds {totals.ratings:,}, of which {totals.ratings - totals.shared:,} wait for more raters."
    )
    return {**asdict(added), "repeated": ratings.repeats, **asdict(totals)}, text


def _split_rating(text: str) -> tuple[str, float]:
    item, _, rating = text.rpartition("=")
    try:
        return limits.checked_id(item, "an item's id"), float(rating.replace(",", "."))
    except (ValueError, FederationError):
        raise click.BadParameter(f"{text!r} is not ITEM=RATING.", param_hint="--rated") from None


def _report(as_json: bool, report: Mapping[str, object], text: str) -> None:
    click.echo(json.dumps(report) if as_json else text)
