"""The console's words for the steps that a message can advise."""

from typing import Any

from flask.json.provider import DefaultJSONProvider

from tagformat.messages import Message, Step, Wording

_READING = "under “How the file is read”"

# A step that is not here has no control in the console, or has its button right beside the message.
WORDING: Wording = {
    Step.MAKE_VENUE: "press “Make a new venue”",
    Step.UPDATE: "open the venue and go to the page “Set up”",
    Step.GIVE_CATALOGUE: "drop the spreadsheet and its pictures on the page “Set up”",
    Step.GIVE_MEDIA: "drop the files together with the spreadsheet",
    Step.UNDO: "press “Undo the last change” on the page “Set up”",
    Step.RENAME: "put the old id in a column headed “former id”",
    Step.REOPEN: "press “Reopen” on the page “Items”",
    Step.PLACE: "press “Place” on the page “Items”",
    Step.SAVE_KEY: "press “Save a copy of the key” on the page “Overview”",
    Step.SET_TITLE: "enter the venue's name on the page “Set up”",
    Step.SET_GUIDE: "enter the guide's web address on the page “Set up”",
    Step.SET_LINKS: "enter the address of items' pages on the page “Set up”",
    Step.SET_LANGUAGE: "choose the main language on the page “Set up”",
    Step.SET_PLAN: "press “Choose a plan” on the page “Set up”",
    Step.CHOOSE_PAGE: "enter its page beside that plan",
    Step.SET_LOGO: "press “Choose a logo” on the page “Set up”",
    Step.SET_COLOUR: "choose the colour on the page “Set up”",
    Step.SET_WELCOME: "enter the welcome text on the page “Set up”",
    Step.CHOOSE_DETAILS: "tick it under “Further details”",
    Step.CHOOSE_COLUMN: "change the choice of columns",
    Step.CHOOSE_NO_COLUMN: "choose “No column” in its list",
    Step.NAME_COLUMNS: f"tick “The file has no row of headings” {_READING}",
    Step.CHOOSE_SHEET: f"choose a sheet {_READING}",
    Step.CHOOSE_ENCODING: f"choose its alphabet {_READING}",
    Step.CHOOSE_DECIMAL: f"choose the decimal mark {_READING}",
    Step.CHOOSE_DATES: f"choose the order of dates {_READING}",
    Step.READ_AS_BASKETS: "choose “Sales” or “Loans” under “What the file holds”",
    Step.READ_VISIT_PER_ROW: f"tick “Each row lists one visit” {_READING}",
    Step.FLASH: "press “Write tags” on the page “Tags”",
    Step.FLASH_ITEM: "press “Write one item's tag” on the page “Tags”",
    Step.NAME_ITEM: "press “Write one item's tag” on the page “Tags”",
    Step.MEND: "press “Mend a tag” on the page “Tags”",
    Step.ROLL_BACK: "press “Mend a tag” on the page “Tags”",
    Step.REPLACE: "press “Replace a tag” on the page “Tags”",
    Step.MAKE_STAFF_TAG: "press “Make a staff tag” on the page “Devices”",
    Step.CHECK_TAGS: "press “Check the tags” on the page “Tags”",
    Step.GO_ON: "press “Go on” on the page “Tags”",
    Step.RESTART_ROUND: "press “Start from the beginning”",
    Step.REKEY: "press “Change the passwords” on the page “Devices”",
    Step.FINISH_REKEY: "press “Finish anyway” on the page “Devices”",
    Step.RESTART_REKEY: "press “Start over” on the page “Devices”",
    Step.SET_UP_COMPUTER: "ask whoever installed tagtrail for help",
    Step.CHECK_READER: "press “Check the reader”",
    Step.USE_REAL_TAGS: "press “Switch to real tags”",
    Step.REHEARSE: "press “Switch to a rehearsal”",
    Step.MAKE_PACK: "make a new pack on the page “Devices”",
    Step.REFRESH_DEVICES: "give them a new pack on the page “Devices”",
    Step.MERGE: "take in snapshots on the page “Devices”",
    Step.LEARN: "drop the file on the page “Learn”",
    Step.FORGET_LOG: "press “Take it out” on the page “Learn”",
    Step.CORRECT_DATE: "press “Correct a date” on the page “Tags”",
    Step.RECOVER: "press “Recover a venue” on the first page",
    Step.GO_ON_RECOVERING: "press “Go on recovering” on the page “Tags”",
    Step.RECOVER_ITEMS: "choose today's spreadsheet on the page “Tags”, and go on recovering",
    Step.FINISH_RECOVERY: "press “Finish the recovery”",
    Step.BUILD_GUIDE: "press “Download the guide” on the page “Publish”",
    Step.CHECK_GUIDE: "press “Check the published guide” on the page “Publish”",
    Step.MAKE_LABELS: "press “Make the labels” on the page “Publish”",
    Step.CHOOSE_MONTH: "choose another under “Month”",
}


class WordingProvider(DefaultJSONProvider):
    """Every answer passes through here, so no message reaches the page in a terminal's words."""

    sort_keys = False

    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return super().dumps(_worded(obj), **kwargs)


def _worded(value: object) -> object:
    if isinstance(value, Message):
        return value.worded(WORDING)
    if isinstance(value, dict):
        return {key: _worded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_worded, value)]
    return value
