import pytest

from emulator import demo_venue
from reader.core.catalogue import Catalogue, Item
from reader.screens.floor_plan import draw_plan


@pytest.mark.parametrize(
    "items",
    [
        demo_venue.items(),
        [Item("a", "Alone", lat=1, lon=1)],
        [Item(str(n), "On one spot", lat=1, lon=1) for n in range(50)],
        [Item(str(n), "Across the date line", lat=0, lon=lon) for n, lon in enumerate((179.9, -179.9))],
        [Item(str(n), "Half located", str(n % 3), "", *((n, n) if n % 2 else ())) for n in range(20)],
        [Item(str(n), "A room each", str(n)) for n in range(500)],
    ],
    ids=lambda items: items[0].name,
)
def test_every_item_has_a_spot_of_its_own_on_the_map(items):
    plan = draw_plan(Catalogue(items))
    assert len(set(plan.spots.values())) == len(items)
    assert all(0 < x < plan.width and 0 < y < plan.height for x, y in plan.spots.values())
