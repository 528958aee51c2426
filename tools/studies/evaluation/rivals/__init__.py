"""The baselines, and what a server that sees every earlier visit would recommend."""

from tools.studies.evaluation.rivals.base import Rival
from tools.studies.evaluation.rivals.baselines import Popularity, Random
from tools.studies.evaluation.rivals.deshp import Deshp
from tools.studies.evaluation.rivals.ease import Ease
from tools.studies.evaluation.rivals.markov import Markov
from tools.studies.evaluation.rivals.stan import Stan

CENTRAL: dict[str, type[Rival]] = {
    "popularity": Popularity, "deshp": Deshp, "markov": Markov, "ease": Ease, "stan": Stan,
}  # fmt: skip
RIVALS: dict[str, type[Rival]] = {"rnd": Random, **CENTRAL}
