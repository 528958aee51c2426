from emulator.bare_heads import BareHeads
from reader.core.settings import Settings
from tagformat.layout import Shape


def test_paces_hold_while_the_entrances_clock_drifts_round_the_dial():
    """Nobody walks back to the entrance, which only half of the visitors pass."""
    tags, gaps, quietest = BareHeads(Settings(half_life=20), lambda _: Shape(2, 2)), set(), []
    for visitor in range(4000):
        tags.walk([0] * (visitor % 2) + [1] + [2] * (visitor % 3 == 0))
        if visitor > 100:
            gaps.add((tags.heads[1].epoch - tags.heads[0].epoch) % 32)
            quietest.append(tags.heads[2].pace)
    # A third of the busiest tag's pace, which runs from 20 to 40.
    assert max(gaps) >= 15 and min(quietest) >= 3
