"""A guide's rows with all that is awkward in them: ties, short rows, copies, near-copies and offers."""

from reader.core.ranking.guide_rows import GuideRows, Listed, Score


def random_rows(rng, count, reasons):
    shown_as = [*range(count - 3), 2, 2, 5]
    named, family = range(count - 3), [rng.randrange(3) for _ in range(count)]

    def score(own, item):
        step, taste = rng.choices([-127, -1, 0, 1, 1, 2, 127], k=2)
        return Score(
            item, step, taste, rng.choice(reasons), 0, family[own] == family[item], rng.random() < 0.2
        )

    rows = [[score(own, item) for item in rng.sample(named, rng.randrange(9))] for own in range(count)]
    reserve = [Listed(item, rng.choice(reasons)) for item in named[::-2]]
    return GuideRows(rows, ((4, 2), (2, 2), (0, 1), (0, 1)), reserve, shown_as, family)
