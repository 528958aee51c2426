"""Puts the messages in the console's answers into its own words."""

from typing import Any

from flask.json.provider import DefaultJSONProvider

from tagformat.messages import Message
from tools.staff.buttons import BUTTONS


class WordingProvider(DefaultJSONProvider):
    """Every answer passes through here, so no message reaches the page in a terminal's words."""

    sort_keys = False

    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return super().dumps(_worded(obj), **kwargs)


def _worded(value: object) -> object:
    if isinstance(value, Message):
        return value.worded(BUTTONS)
    if isinstance(value, dict):
        return {key: _worded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_worded, value)]
    return value
