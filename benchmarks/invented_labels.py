"""Invented names, makers and keywords. Only in some venues do they tell what goes together."""

import numpy as np

from reader.core.catalogue import Content

_LETTERS = list("abcdefghiklmnoprstuvw")


def invented_labels(rng, count, topic=None, traits=(), maker=None):
    """The columns `name` and `content`. `topic`, `maker` and each trait have a number for each item."""
    vocabulary = ["".join(rng.choice(_LETTERS, rng.integers(4, 9))) for _ in range(4 * count + 50)]
    common = np.arange(3.0, len(vocabulary) + 3) ** -rng.uniform(0.4, 1)

    def words(shape):
        return rng.choice(vocabulary, shape, p=common / common.sum())

    def by_group(groups, chance):
        """A word for each item, which with this chance is its group's."""
        shared = rng.choice(vocabulary, groups.max() + 1)[groups]
        return np.where(rng.random(count) < chance, shared, words(count))

    is_told = topic is not None and rng.random() < 0.6
    topic = topic if is_told else rng.integers(rng.integers(3, 12), size=count)
    names = [words(count), by_group(topic, rng.choice([0, 0.3]))]
    if len(traits):
        del names[rng.integers(2) :]
        names += [by_group(each, rng.uniform(0.75, 1)) for each in traits for _ in range(rng.integers(2, 4))]
    elif rng.random() < 0.6:
        # Names such as "... Street" and "... Gardens" match well, and say next to nothing.
        sort = rng.integers(max(2, count // rng.integers(3, 8)), size=count)
        names += [by_group(sort, rng.uniform(0.5, 1)) for _ in range(rng.integers(1, 4))]
    has_makers, has_keywords, has_kinds, has_texts = rng.random(4) < (0.25, 0.35, 0.25, 0.3)
    makers = by_group(topic * 3 + rng.integers(3, size=count), 0.8) if maker is None else by_group(maker, 1)
    keywords = np.stack([by_group(topic, 0.9), *words((rng.integers(3), count))], 1).tolist()
    kinds, periods = rng.choice(vocabulary[:6], (2, count))
    texts = np.stack([*words((12, count)), *(by_group(topic, 0.5) for _ in range(3))], 1)
    content = [
        Content(
            maker=str(makers[item]) * bool(has_makers or maker is not None),
            keywords=tuple(keywords[item]) if has_keywords else (),
            kind=str(kinds[item]) * bool(has_kinds),
            period=str(periods[item]) * bool(has_kinds),
            description=" ".join(texts[item]) * bool(has_texts),
        )
        for item in range(count)
    ]
    return {"name": list(map(" ".join, zip(*names, strict=True))), "content": [(each,) for each in content]}
