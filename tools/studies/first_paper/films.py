"""The comedies of a MovieLens or Netflix Prize data set, as the paper chose them."""

import re
from pathlib import Path

import numpy as np

from tools.studies.first_paper.samples import Viewings
from tools.tables import movielens
from tools.tables.options import TableOptions
from tools.tables.ratings import read_ratings

GENRE = "Comedy"
_ASIDES = re.compile(r"\(.*?\)")
_ARTICLE = re.compile(r"^(the|an?) |, (the|an?)$")


def read_viewings(data: Path, genres: Path | None, options: TableOptions) -> Viewings:
    """Netflix gives no genres. The paper took them from MovieLens, and so does `genres`, by title."""
    ratings, name = read_ratings(data, options), data.resolve().name
    comedies = {item for item, film in ratings.films.items() if GENRE in film.genres}
    if genres:
        known = movielens.films(movielens.ratings_file(genres), options).values()
        titles = {_bare(film.title) for film in known if GENRE in film.genres}
        comedies = {item for item, film in ratings.films.items() if _bare(film.title) in titles}
    if not comedies:
        options.note(f"{data}: no film is known to be a comedy, so all are sampled. See --genres.")
    wanted = np.array([item in comedies or not comedies for item in ratings.item_ids])
    rows = wanted[ratings.items]
    times = ratings.times[rows] if ratings.times is not None and np.ptp(ratings.times) else None
    if times is None:
        options.note(f"{data}: the ratings have no times, so each user's films come in random order.")
    description = f"the {wanted.sum():,} {'comedies' if comedies else 'films'} of {name}"
    return Viewings(ratings.users[rows], ratings.items[rows], times, len(ratings.user_ids), description)


def _bare(title: str) -> str:
    """MovieLens has "Big Lebowski, The (1998)" for Netflix's "The Big Lebowski"."""
    return _ARTICLE.sub("", _ASIDES.sub("", title).strip().casefold())
