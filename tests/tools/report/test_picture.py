from itertools import combinations

import pytest

from emulator import demo_venue
from reader.core.catalogue import Item
from tools.report.picture import draw_picture


@pytest.fixture(scope="module", params=["map", "rooms", "one spot"])
def museum(request, site):
    places = {"map": {}, "rooms": {"lat": None, "lon": None}, "one spot": {"lat": 1.0, "lon": 1.0}}
    items = [item._replace(**places[request.param]) for item in demo_venue.items()]
    usage = site(items=items).crowd(*demo_venue.visits(40, 1)).round_report().usage
    return request.param, usage, draw_picture(usage)


def test_it_shows_the_busiest_paths_on_discs_that_lie_apart(museum):
    kind, usage, picture = museum
    assert picture.is_map == (kind != "rooms")
    assert len(picture.flows) > 12
    assert picture.flows == usage.flows[: len(picture.flows)]
    for drawing in (picture.wide, picture.narrow):
        assert drawing.arrows[-1].flow == usage.flows[0]
        assert drawing.arrows[-1].width > drawing.arrows[0].width
        for at, radius in drawing.circles.values():
            assert radius <= at.real <= drawing.sheet.width - radius
            assert radius <= at.imag <= drawing.layout.height - radius
        for one, other in combinations(drawing.circles.values(), 2):
            assert abs(one.at - other.at) > one.radius + other.radius


def test_each_name_is_by_its_own_disc_and_clear_of_the_others(museum):
    _, usage, picture = museum
    numbers = {item.name: number for number, item in enumerate(usage.catalogue.items)}
    names = [name for name in picture.wide.names if not name.of_room]
    assert len(names) >= 0.8 * len(picture.wide.circles)
    for name in names:
        gaps = sorted((name.distance(at) - radius, n) for n, (at, radius) in picture.wide.circles.items())
        assert gaps[0][1] == numbers[" ".join(name.lines)]
        assert gaps[1][0] > 3 * gaps[0][0]


def test_the_key_has_each_cluster_once(museum):
    clusters = [{mark.item.cluster for mark in marks} for marks in museum[2].key]
    assert sum(map(len, clusters)) == len(clusters) == len(set().union(*clusters))


def test_north_is_up_and_an_arrow_goes_round_an_item_in_its_way(site):
    items = [Item(str(at), f"Stop {at}", lat=50 + at / 100, lon=3.0) for at in range(3)]
    drawing = draw_picture(site(items=items).crowd((1, 0, 2), times=3).round_report().usage).wide
    south, middle, north = (drawing.circles[number] for number in range(3))
    assert north.at.imag < middle.at.imag < south.at.imag
    [long] = [arrow for arrow in drawing.arrows if arrow.flow[:2] == (0, 2)]
    assert min(abs(point - middle.at) for point in long.curve.points()) > middle.radius
    assert abs(long.tip[0] - north.at) == pytest.approx(north.radius + 1)
    assert sorted(" ".join(name.lines) for name in drawing.names) == ["Stop 0", "Stop 1", "Stop 2"]


def test_a_long_name_is_cut_to_fit(site):
    items = [Item("a", "Amphora " * 40), Item("b", "Bowl")]
    drawing = draw_picture(site(items=items).crowd((0, 1), times=3).round_report().usage).wide
    long, short = drawing.names
    assert (long.lines[0][:7], long.lines[-1][-1], short.lines) == ("Amphora", "…", ["Bowl"])
    assert long.middle.real + long.size.real / 2 < drawing.sheet.width
