"""Defaults and limits. Free of heavy imports, so that the command line can show them."""

from federation.errors import InvalidError

FLOOR = 5
"""The fewest users that a sum may cover before it leaves a repository."""

DEFAULT_SCALE = (1.0, 5.0)
DEFAULT_SCHEME = "factors"
TRAITS = ("age", "occupation", "gender")
GEOGRAPHICAL_SCHEMES = ("geographical", *TRAITS, "shrunk")
TOPICAL_SCHEMES = ("topical", "topical-pooled")
SCHEMES = (DEFAULT_SCHEME, *GEOGRAPHICAL_SCHEMES, *TOPICAL_SCHEMES)

MAX_RATINGS = 10_000_000
MAX_ITEMS = 100_000
MAX_ID_CHARACTERS = 200
MAX_PREDICTIONS = 200_000
MAX_MESSAGE_BYTES = 64 * 2**20
MAX_DEADLINE_S = 3600.0
MAX_LOCAL_REPOSITORIES = 64


def checked_id(value: object, what: str) -> str:
    """Ids are text, so that `007` and `7` stay apart."""
    if not isinstance(value, str):
        raise InvalidError(f"{what} must be text, not {type(value).__name__}")
    if not 0 < len(value) <= MAX_ID_CHARACTERS:
        raise InvalidError(f"{what} must have 1 to {MAX_ID_CHARACTERS} characters, not {len(value)}")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise InvalidError(f"{what} {value!a} is not valid Unicode") from None
    return value


def checked_rating(value: object, scale: tuple[float, float]) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InvalidError(f"a rating must be a number, not {type(value).__name__}")
    if not scale[0] <= value <= scale[1]:
        raise InvalidError(f"the rating {value} is outside the scale of {scale[0]:g} to {scale[1]:g}")
    return float(value)


def checked_deadline(seconds: float) -> float:
    if not 0 < seconds <= MAX_DEADLINE_S:
        raise InvalidError(f"a deadline must be above 0 and at most {MAX_DEADLINE_S:g} s, not {seconds:g}")
    return seconds
