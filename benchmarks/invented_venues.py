"""Invented venues of the kinds that no public log covers, for fitting the default ranking.

Each function draws a whole venue from its generator: its size, its habits, and which columns its catalogue
has. It gives the items, and the visits as lists of item numbers.
"""

import numpy as np

from emulator.user_model import UserModel
from invented_labels import invented_labels
from reader.core.catalogue import Item


def _catalogue(rng, columns, visits, in_order, topic=None, traits=()):
    """Items from a dict of columns. Unless `in_order`, the catalogue's order says nothing.

    Visitors keep to a `topic`, and go on to items with the same `traits`. Labels may give those away.
    """
    count = len(next(iter(columns.values())))
    columns |= invented_labels(rng, count, topic, traits, columns.pop("maker", None))
    order = np.arange(count) if in_order else rng.permutation(count)
    items = [
        Item(str(number), **{name: values[old] for name, values in columns.items()})
        for number, old in enumerate(order)
    ]
    number_of = np.argsort(order)
    return items, [number_of[visit].tolist() for visit in visits if len(visit)]


def _zipf(rng, count, exponent):
    return rng.permutation(np.arange(1.0, count + 1) ** -exponent)


def _draw(rng, odds, count):
    """In order, without replacement."""
    return np.argsort(rng.exponential(size=len(odds)) / odds)[:count]


def _tastes(rng, count, strengths=(0, 0.7, 2, 3.5)):
    """Each item's topic. Also, for each kind of visitor, the log odds that their taste adds to each item."""
    kinds = rng.integers(2, 8)
    topic = rng.integers(kinds, size=count)
    return topic, ((topic == np.arange(kinds)[:, None]) - 1 / kinds) * rng.choice(strengths)


def one_way(rng, in_order, with_route):
    """A corridor. People stop at some things, leave when tired, and in some venues a few turn back."""
    count = rng.integers(15, 90)
    usual = rng.uniform(0.15, 0.6)
    topic, tastes = _tastes(rng, count)
    appeal = rng.beta(3 * usual, 3 * (1 - usual), count) * np.exp(tastes / 2)
    stamina, contrary = rng.uniform(0.6, 4) * count, rng.choice([0, 0, 0.03, 0.1]) * with_route
    visits = []
    for _ in range(rng.integers(200, 700)):
        stops = np.flatnonzero(rng.random(count) < rng.choice(appeal) * rng.uniform(0.5, 1.3))
        stops = stops[stops < rng.exponential(stamina) + 4]
        visits.append(stops[::-1] if rng.random() < contrary else stops)
    room = rng.choice([8, count])
    columns = {"cluster": [str(place // room) for place in range(count)]}
    if with_route:
        columns["route"] = list(map(float, range(count)))
    return _catalogue(rng, columns, visits, in_order, topic)


def timetable(rng, in_order):
    """Sessions in parallel, one hour after another. People have a favourite stream, and come and go."""
    hours, streams = rng.integers(5, 16), rng.integers(2, 7)
    appeal, loyalty = rng.lognormal(0, 0.7, (hours, streams)), rng.choice([1, 3, 8])
    busy = rng.uniform(0.25, 0.8) * rng.uniform(0.6, 1.2, hours)
    stays = rng.random() < 0.5
    visits = []
    for _ in range(rng.integers(120, 900)):
        odds = appeal * np.where(np.arange(streams) == rng.integers(streams), loyalty, 1)
        chosen = (rng.exponential(size=odds.shape) / odds).argmin(1) + np.arange(hours) * streams
        first = rng.integers(hours) * (rng.random() < 0.7)
        attends = rng.random(hours) < busy * rng.uniform(0.4, 1.2)
        visits.append(chosen[first : first + rng.integers(2, hours)] if stays else chosen[attends])
    named = rng.random() < 0.3
    columns = {"cluster": [str(place % streams * named) for place in range(hours * streams)]}
    return _catalogue(rng, columns, visits, in_order)


def library(rng, in_order):
    """Many books and few loans. In some, people keep to a subject, or take the next book on the shelf."""
    count, subjects = rng.integers(300, 1500), rng.integers(5, 40)
    appeal, subject = _zipf(rng, count, rng.uniform(0.7, 1.15)), np.arange(count) * subjects // count
    loyalty, browsing = rng.choice([1, 1, 10, 40]), rng.choice([0, 0.1, 0.3]) * in_order
    author, following = _makers(rng, count), rng.choice([0.1, 0.2, 0.4])
    if in_order:
        # Each subject's books stand by their authors.
        author = author[np.lexsort((author, subject))]
    # Libraries stock more of the authors who are read.
    appeal *= (rng.lognormal(0, 0.7, author.max() + 1) * np.bincount(author) ** 0.3)[author]
    length, visits = rng.uniform(1, 5), []
    for _ in range(rng.integers(1500, 6000)):
        odds = appeal * np.where(subject == rng.integers(subjects), loyalty, 1)
        books = _draw(rng, odds, 1 + min(60, int(rng.exponential(length))))
        for place in np.flatnonzero(rng.random(len(books) - 1) < following):
            own = np.flatnonzero(author == author[books[rng.integers(place + 1)]])
            books[place + 1] = own[_draw(rng, appeal[own], 1)[0]]
        for place in np.flatnonzero(rng.random(len(books) - 1) < browsing):
            books[place + 1] = (books[place] + rng.choice([-2, -1, 1, 1, 2])) % count
        visits.append(books)
    named = rng.random() < 0.25
    columns = {"cluster": [str(each) * named for each in subject], "maker": author}
    return _catalogue(rng, columns, visits, in_order, subject)


def _makers(rng, count):
    """A few have made many of the items, and most only one or two."""
    makers = int(count / rng.uniform(2, 8)) + 2
    odds = np.arange(2.0, makers + 2) ** -rng.uniform(0.5, 1)
    return rng.choice(makers, count, p=odds / odds.sum())


def gallery(rng):
    """Many rooms of pictures. People drift from room to room, and some seek out one painter's works."""
    count, size = int(_between(rng, 60, 700)), rng.integers(8, 30)
    room, painter = np.arange(count) // size, _makers(rng, count)
    subject = rng.integers(count // rng.integers(6, 20), size=count)
    appeal = rng.lognormal(0, rng.uniform(0.4, 1), count)
    ahead = np.arange(count) - np.arange(count)[:, None]
    near = np.where(room[:, None] == room, rng.uniform(1, 5), 1) * np.where(ahead > 0, rng.uniform(1, 4), 1)
    near = near * (np.abs(ahead) + rng.uniform(0, 4) + 0.1) ** -rng.uniform(1.5, 2.5) * appeal
    near /= near.sum(1, keepdims=True)
    fans, seeking, length, visits = rng.uniform(0.25, 0.7), rng.uniform(0.3, 0.7), rng.uniform(5, 14), []
    for _ in range(int(_between(rng, 600, 2500))):
        label = painter if rng.random() < 0.65 else subject
        liked = appeal * (label == rng.choice(label) if rng.random() < fans else 0)
        unseen, stops = np.ones(count), []
        for _ in range(min(count - 1, 1 + int(rng.gamma(3, length / 3)))):
            is_seeking = rng.random() < seeking and (liked * unseen).any()
            odds = liked if is_seeking else near[stops[-1]] if stops and rng.random() < 0.96 else appeal
            odds = (odds * unseen).cumsum()
            stops.append(int(odds.searchsorted(rng.random() * odds[-1])))
            unseen[stops[-1]] = 0
        visits.append(stops)
    columns = {"cluster": list(map(str, room)), "maker": painter}
    return _catalogue(rng, columns, visits, rng.random() < 0.7, subject)


def thin_library(rng, in_order):
    """So few loans that a reader has seen most books once or never. Little but popularity can be learnt."""
    count = int(_between(rng, 300, 4000))
    appeal, length = _zipf(rng, count, rng.uniform(0.6, 1.1)), rng.uniform(0.7, 3)
    visits = [_draw(rng, appeal, 1 + rng.poisson(length)) for _ in range(int(_between(rng, 400, 2500)))]
    return _catalogue(rng, {"cluster": [""] * count}, visits, in_order)


def large_shop(rng):
    """Long orders from many products. Each is a sort of thing in a design, and belongs to a range: one sort
    in several designs, or the reverse. A customer goes on to the same range, sort or design, or anywhere."""
    count, size = int(_between(rng, 500, 3500)), _between(rng, 2.5, 8)
    family = np.cumsum(rng.random(count) < 1 / size)
    ranges = family[-1] + 1
    is_of_one_sort = (rng.random(ranges) < rng.uniform(0.4, 0.8))[family]
    sort, design = (
        np.where(is_shared, _makers(rng, count)[family], _makers(rng, count))
        for is_shared in (is_of_one_sort, ~is_of_one_sort)
    )
    appeal = rng.lognormal(0, 0.6, count) * rng.lognormal(0, rng.uniform(0.6, 1.3), ranges)[family]
    appeal *= np.bincount(design)[design] ** rng.uniform(0, 0.25)
    topic, tastes = _tastes(rng, ranges, (0, 0.7, 2))
    styles, season = np.exp(tastes)[:, family] * appeal, rng.normal(0, rng.uniform(0.5, 2), ranges)[family]
    usually_next = rng.choice(count, count, p=appeal / appeal.sum())
    odds, quirks = rng.dirichlet([5, 3, 2, 2]) * rng.uniform(0.2, 0.6), rng.lognormal(0, 1.2, 997)
    kin = family, sort, design
    groups = [[np.flatnonzero(each == own) for own in range(each.max() + 1)] for each in kin]
    lengths, visits = rng.lognormal(np.log(rng.uniform(4, 16)), 0.9, 20_000).astype(int).clip(1, 150), []
    lengths = lengths[lengths.cumsum() < 30 * count + 15_000]
    for year, length in zip(np.linspace(-0.5, 0.5, len(lengths)), lengths, strict=True):
        stops = _draw(rng, rng.choice(styles) * np.exp(season * year), length)
        ways = odds.cumsum().searchsorted(rng.random(len(stops) - 1))
        for place in np.flatnonzero(ways < len(odds)):
            here, way = stops[place], ways[place]
            if way == len(groups):
                stops[place + 1] = usually_next[here]
                continue
            own = groups[way][kin[way][here]]
            pull = appeal[own] ** 0.7 * (0.1 + 1 / np.abs(own - here - 0.1)) * (own != here) + 1e-9
            stops[place + 1] = own[_draw(rng, pull * quirks[(own + 1) * (here + 1) % len(quirks)], 1)[0]]
        visits.append(stops)
    columns = {"cluster": [""] * count}
    return _catalogue(rng, columns, visits, rng.random() < 0.7, topic[family], (sort, design))


def building(rng, with_plan, with_floors):
    """Rooms on a few floors. People drift to what is near and appealing, and seldom take the stairs."""
    floors, rooms, size = rng.integers(1, 4) + with_floors, rng.integers(2, 6), rng.integers(4, 10)
    count = floors * rooms * size
    room = np.arange(count) // size
    floor = room // rooms
    points = (rng.uniform(0.1, 0.9, (floors * rooms, 2))[room] + rng.normal(0, 0.06, (count, 2))).clip(0, 1)
    distance = np.linalg.norm(points[:, None] - points, axis=2) + 0.03
    topic, tastes = _tastes(rng, count)
    appeal = _zipf(rng, count, rng.uniform(0.3, 0.9)) * np.exp(tastes)
    pull = distance ** -rng.uniform(1, 3) * np.where(room[:, None] == room, rng.uniform(1.5, 6), 1)
    pull = np.where(floor[:, None] == floor, pull, rng.uniform(0.05, 0.4))
    length, visits = rng.uniform(4, 22), []
    for _ in range(rng.integers(100, 500)):
        odds = rng.choice(appeal).copy()
        stops = _draw(rng, odds * np.where(room == 0, 10, 1), 1).tolist()
        for _ in range(min(count - 1, int(rng.gamma(3, length / 3)))):
            odds[stops[-1]] = 1e-12
            stops += _draw(rng, odds * pull[stops[-1]], 1).tolist()
        visits.append(stops)
    columns = {"cluster": list(map(str, room))}
    if with_floors:
        columns["floor"] = list(map(str, floor))
    if with_plan:
        columns |= {"x": points[:, 0].tolist(), "y": points[:, 1].tolist()}
    return _catalogue(rng, columns, visits, rng.random() < 0.4, topic)


def baskets(rng):
    """A shop whose lines have no order, with products that go together."""
    count, needs = rng.integers(80, 900), rng.integers(8, 60)
    appeal, need = _zipf(rng, count, rng.uniform(0.6, 1.1)), rng.integers(needs, size=count)
    length, loyalty, visits = rng.uniform(2, 9), rng.choice([3, 15, 60]), []
    for _ in range(rng.integers(600, 1800)):
        odds = appeal * np.where(np.isin(need, rng.integers(needs, size=rng.integers(1, 3))), loyalty, 1)
        visits.append(rng.permutation(_draw(rng, odds, 1 + rng.poisson(length))))
    return _catalogue(rng, {"cluster": [""] * count}, visits, False, need)


def _between(rng, low, high):
    """Evenly on a logarithmic scale."""
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def anywhere(rng):
    """From a dozen sights to thousands of products, and from aimless visitors to ones who follow a path.

    Items lie in groups along a winding way. Each step is either a move to something near, or a jump to
    something that is popular and to the visitor's taste.
    """
    count, size = int(_between(rng, 12, 2500)), _between(rng, 2, 12)
    group = np.cumsum(rng.random(count) < 1 / size)
    turns = rng.normal(0, rng.uniform(0.4, 2), group[-1] + 1).cumsum()
    centres = np.exp(1j * turns).cumsum()
    points = centres[group] + rng.normal(0, rng.uniform(0.1, 0.6), (count, 2)) @ [1, 1j]
    appeal = rng.lognormal(0, rng.uniform(0.3, 1.1), count) * rng.lognormal(0, 0.6, group[-1] + 1)[group]
    topic = rng.integers(rng.integers(2, 3 + count**0.5), size=group[-1] + 1)[group]
    ahead = np.arange(count) - np.arange(count)[:, None]
    quirks = rng.normal(0, rng.uniform(0.1, 0.9), (count, count))
    near = (np.abs(points[:, None] - points) + 0.15) ** -rng.uniform(1.5, 4) * appeal ** rng.uniform(0.3, 1)
    near *= np.exp(quirks + rng.random() * quirks.T + rng.choice([0, 0.3, 1]) * np.sign(ahead))
    near *= np.where(ahead == 0, 0, 1 + rng.choice([0, 3, 10]) / np.maximum(np.abs(ahead), 1) ** 2)
    near /= near.sum(1, keepdims=True)
    jumping, loyalty, noticed = rng.uniform(0.02, 0.85), _between(rng, 1, 20), min(1, rng.uniform(0.4, 1.5))
    length, evenness = _between(rng, 1.2, min(28, count / 2)), _between(rng, 0.5, 6)
    entrance = np.where(group == 0, rng.choice([1, 1, 5, 50]), 1)
    tastes = np.exp(_tastes(rng, count)[1] * (rng.random() < 0.5))
    fashion = rng.normal(0, rng.choice([0, 0.5, 1.5]), count)
    visitors = int(np.clip(count * _between(rng, 8, 600), 2500, 30_000) / (length + 1))
    visits = []
    for visitor in range(visitors):
        liked = (
            appeal * np.where(topic == rng.choice(topic), loyalty, 1) * np.exp(fashion * visitor / visitors)
        )
        taste = rng.choice(tastes).copy()
        liked /= liked.sum()
        stops = _draw(rng, liked * entrance * taste, 1).tolist()
        jumps = rng.beta(4 * jumping, 4 * (1 - jumping)) + 1e-6
        for _ in range(min(count - 1, int(rng.gamma(evenness, length / evenness / noticed)))):
            taste[stops[-1]] = 0
            odds = ((jumps * liked + (1 - jumps + 1e-6) * near[stops[-1]]) * taste).cumsum()
            stops.append(int(odds.searchsorted(rng.random() * odds[-1])))
        visits.append(np.array(stops)[rng.random(len(stops)) < noticed])
    clusters = (group, group // rng.integers(2, 4), topic, 0 * group)[rng.integers(4)]
    columns = {"cluster": list(map(str, clusters))}
    if count >= 300 and rng.random() < 0.6:
        columns["cluster"] = [""] * count
    if count < 300 and rng.random() < 0.5:
        points = (points - points.mean()) / np.abs(points - points.mean()).max() / 2 + 0.5 + 0.5j
        columns |= {"x": points.real.tolist(), "y": points.imag.tolist()}
    return _catalogue(rng, columns, visits, rng.random() < 0.5, topic, (group,) * (count > 300))


def circuit(rng, by_taste):
    """A round that most follow loosely, as in a zoo. Some go the other way."""
    count = int(_between(rng, 15, 70 if by_taste else 120))
    area = np.cumsum(rng.random(count) < 1 / rng.uniform(2, 8))
    place = (np.arange(count) + area * rng.uniform(0, 4)) / (count + 4 * area[-1])
    appeal = rng.normal(0, rng.uniform(0.5, 1.3), count) + rng.normal(0, 0.7, area[-1] + 1)[area]
    usual, contrary, gates = rng.uniform(-3, 0.2), rng.uniform(0.05, 0.5), rng.choice([0, 0.3, 1])
    topic, tastes = _tastes(rng, count, (2.5, 4, 5.5) if by_taste else (0, 0.7, 2))
    straying, moods, visits = _between(rng, 0.005, 0.3), rng.uniform(0, 1.5), []
    if by_taste:
        usual, moods, straying = rng.uniform(-2.5, -1), moods / 3, straying / 3
    while sum(map(len, visits)) < 4000 + 40 * count:
        liking = usual + rng.normal(0, 0.8) + appeal + rng.normal(0, moods, area[-1] + 1)[area]
        stops = np.flatnonzero(rng.logistic(size=count) < liking + rng.choice(tastes))
        start, way = rng.random() * (rng.random() < gates), -1 if rng.random() < contrary else 1
        times = (way * (place - start)) % 1 + rng.normal(0, straying, area[-1] + 1)[area]
        times += rng.normal(0, straying / 8, count) + rng.random(count) * (rng.random(count) < straying)
        visits.append(stops[np.argsort(times[stops])])
    columns = {"cluster": list(map(str, area if rng.random() < 0.85 else rng.integers(5, size=count)))}
    if rng.random() < 0.4:
        points = np.exp(2j * np.pi * place) * rng.uniform(0.6, 1, count) / 1000
        columns |= {"lat": points.real.tolist(), "lon": points.imag.tolist()}
    return _catalogue(rng, columns, visits, rng.random() < 0.4, topic)


def outdoors(rng):
    """Sights in a park or a city, listed by theme or in no order. A few hundred metres put people off."""
    across_m = _between(rng, 100, 1500)
    count = int(_between(rng, 14, 40 + across_m / 12))
    theme = np.sort(rng.integers(rng.integers(4, 11), size=count))
    quarters = rng.normal(0, 1, (rng.integers(3, 12), 2)) @ [1, 1j]
    points = rng.choice(quarters, count) + rng.normal(0, rng.uniform(0.15, 0.7), (count, 2)) @ [1, 1j]
    points *= across_m
    appeal = rng.lognormal(0, rng.uniform(0.5, 1.2), count)
    pull = (np.abs(points[:, None] - points) + _between(rng, 50, 250)) ** -rng.uniform(1.2, 2.6)
    pull *= np.where(theme[:, None] == theme, rng.uniform(1, 1.4), 1) * rng.lognormal(0, 0.3, (count, count))
    pull *= appeal ** rng.uniform(0.6, 1)
    going_on, visits = rng.uniform(0.35, 0.8), []
    for _ in range(rng.integers(1200, 4000)):
        unseen, stops = np.ones(count), _draw(rng, appeal, 1).tolist()
        for _ in range(min(count, rng.geometric(1 - going_on)) - 1):
            unseen[stops[-1]] = 1e-12
            stops += _draw(rng, pull[stops[-1]] * unseen, 1).tolist()
        visits.append(stops)
    degrees = points / 111_000
    columns = {"cluster": list(map(str, theme)), "lat": degrees.real.tolist(), "lon": degrees.imag.tolist()}
    return _catalogue(rng, columns, visits, rng.random() < 0.6)


def changing_fashion(rng):
    """The paper's user model, with its popularity dealt out afresh part of the way through."""
    model = UserModel(int(rng.integers(40, 160)), int(rng.integers(1, 6)), seed=int(rng.integers(2**32)))
    visits = model.visits(int(rng.integers(1000, 2500)))
    model.reshuffle()
    return model.items, visits + model.visits(int(rng.integers(800, 2000)))


_YES_NO = (True, False)
RECIPES = [
    *((one_way, in_order, route) for in_order in _YES_NO * 2 for route in (True, False, False)),
    *((timetable, in_order) for in_order in _YES_NO * 9),
    *((library, in_order) for in_order in (True, False, False) * 7),
    *((building, plan, floors) for plan in (True, False, False) * 3 for floors in (True, False, False)),
    *[(baskets,)] * 3,
    *[(changing_fashion,)] * 4,
    *[(anywhere,)] * 30,
    *[(circuit, False)] * 16,
    *[(circuit, True)] * 24,
    *[(gallery,)] * 18,
    *((thin_library, in_order) for in_order in _YES_NO * 5),
    *[(large_shop,)] * 16,
    *[(outdoors,)] * 28,
]
FOR_THE_GUIDE = len(RECIPES)
"""The rest are for lent readers alone: they can tell a taste from counts, and may have no snapshot."""
RECIPES += [*[(circuit, True)] * 48, *[(timetable, True)] * 16]


def invented_venue(number):
    """The items and the visits, without returns, of the recipe with this number."""
    kind, *options = RECIPES[number]
    items, visits = kind(np.random.default_rng([0, number]), *options)
    return items, [list(dict.fromkeys(visit)) for visit in visits]
