"""Fits the weights of the default ranking and of the guide.

    python benchmarks/train_ranking.py --data FOLDER [--write] [--left-out DIR]

Each network is fitted to invented venues first, and then to the real logs with some invented taps among
them. `--write` uses every log, and rewrites reader/core/ranking/weights.py. `--left-out` saves, for each log,
networks that never saw it, which is what benchmarks/quality.py measures.
"""

import textwrap
from pathlib import Path

import numpy as np

from reader.core.ranking import weights
from tools.studies.evaluation.logs import read_log


def write(networks):
    lines = ['"""The networks\' weights in thousandths, as benchmarks/train_ranking.py wrote them."""', ""]
    lines += [f'{name.upper()} = """\n{as_text(network)}\n"""' for name, network in networks.items()]
    Path(weights.__file__).write_text("\n".join(lines) + "\n")


def as_text(network):
    """What `Network.from_text` reads."""
    later, next_ = np.vstack([network.output, network.output_bias]).T
    rows = {**dict(zip(network.names, network.hidden, strict=True))}
    rows |= {"bias": network.hidden_bias, "later": later, "next": next_}
    lines = (" ".join([name, *(str(round(1000 * weight)) for weight in row)]) for name, row in rows.items())
    return ";\n".join(
        textwrap.fill(line, 108, subsequent_indent="    ", break_on_hyphens=False) for line in lines
    )


def load(folder):
    log = read_log(folder)
    return log.items, [list(dict.fromkeys(visit)) for visit in log.visits]
