"""Guards on the default ranking's weights, with no outside data. The weights never saw these venues."""

from random import Random

import numpy as np
import pytest

from emulator import demo_venue
from emulator.bare_heads import BareHeads
from reader import Venue
from reader.core.catalogue import Item
from reader.core.ranking.network import shipped
from reader.core.ranking.trail import Trail
from tagformat.chips import CHIPS
from tools.studies.evaluation.contenders import Lent, OwnPhones, on_tags, tuned
from tools.studies.evaluation.rivals import RIVALS
from tools.studies.evaluation.trial import Trial


def museum():
    return demo_venue.items(), demo_venue.visits(400, 3)


def corridor():
    """One way only, past items whose numbers say nothing of their order."""
    chance = Random(1)
    order, appeal = chance.sample(range(36), 36), [chance.uniform(0.05, 0.6) for _ in range(36)]
    visits = [[item for item in order if chance.random() < appeal[item]] for _ in range(250)]
    return [Item(str(number), "") for number in range(36)], visits


def library():
    """Most tags have hardly any counts, and popularity is all that there is to learn."""
    chance = Random(2)
    odds = [1 / rank for rank in chance.sample(range(1, 801), 800)]
    return [Item(str(n), "") for n in range(800)], [chance.choices(range(800), odds, k=3) for _ in range(900)]


CENTRAL = ("popularity", "deshp", "markov")
# In the museum a visitor's taste decides, and `deshp` learns that from whole visits.
LEAST = {
    museum: {"lent": 0.82, "guide": 0.72},
    corridor: {"lent": 1, "guide": 1},
    library: {"lent": 0.9, "guide": 0.9},
}


def without_weights(name):
    network = shipped(name)
    return network._replace(outputs=np.zeros_like(network.outputs))


def precision_over_best_rival(invent, trail=None, guide=None):
    items, visits = invent()
    venue = Venue.create(items, CHIPS["ntag216"])
    trial = Trial(venue.catalogue, visits)
    contenders = {
        "lent": Lent(10, Trail(trail)),
        "alone": Lent(0, Trail(trail)),
        "guide": OwnPhones(network=guide),
    }
    results = on_tags(trial, BareHeads.of(venue), contenders)
    for name in ("rnd", *CENTRAL):
        results |= tuned(trial, name, RIVALS[name])
    found = {name: result.card.estimate("precision").value for name, result in results.items()}
    return {name: value / max(found[rival] for rival in CENTRAL) for name, value in found.items()}


@pytest.mark.parametrize("invent", LEAST)
def test_the_weights_come_near_a_central_server(invent):
    found = precision_over_best_rival(invent)
    assert all(found[name] > least for name, least in LEAST[invent].items()), found
    assert found["alone"] > 1.4 * found["rnd"], found


@pytest.mark.parametrize("invent", [museum, corridor])
def test_zeroed_weights_do_not(invent):
    found = precision_over_best_rival(invent, *map(without_weights, ("trail", "guide")))
    assert all(found[name] < least for name, least in LEAST[invent].items()), found
