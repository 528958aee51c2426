"""Guards on the default ranking's weights, with no outside data. The weights never saw these venues."""

from random import Random

import numpy as np
import pytest

from emulator import demo_venue
from emulator.bare_heads import BareHeads
from reader import Venue
from reader.core.catalogue import Item
from reader.core.ranking import weights
from reader.core.ranking.network import Network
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


def without_hidden_weights(text):
    network = Network.from_text(text)
    return network._replace(hidden=np.zeros_like(network.hidden))


@pytest.mark.parametrize("invent", [museum, corridor, library])
def test_the_weights_come_near_a_central_server_and_zeroed_ones_do_not(invent):
    items, visits = invent()
    venue = Venue.create(items, CHIPS["ntag216"])
    trial = Trial(venue.catalogue, visits)
    contenders = {
        "lent": Lent(10),
        "alone": Lent(0),
        "guide": OwnPhones(),
        "lent, zeroed": Lent(10, Trail(without_hidden_weights(weights.TRAIL))),
        "guide, zeroed": OwnPhones(without_hidden_weights(weights.GUIDE)),
    }
    results = on_tags(trial, BareHeads.of(venue), contenders)
    for name in ("rnd", "popularity", "deshp", "markov"):
        results |= tuned(trial, name, RIVALS[name])
    found = {name: result.card.estimate("precision").value for name, result in results.items()}
    best = max(found[name] for name in ("popularity", "deshp", "markov"))
    assert found["alone"] > found["rnd"], found
    assert found["lent"] > 0.9 * best and found["guide"] > 0.88 * best, found
    assert found["guide, zeroed"] < 0.88 * best, found
    assert found["lent, zeroed"] < found["lent"], found
