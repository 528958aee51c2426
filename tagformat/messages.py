"""What is said to users: a finding, and remedies that each front end words for its own user."""

from collections import defaultdict
from collections.abc import Mapping
from enum import Enum, unique
from typing import NamedTuple, Self


@unique
class Step(Enum):
    """Something that a user can do. Its value is how it is done in a terminal.

    A remedy's argument takes the place of the word in braces. Without one, that word is shown.
    """

    # The venue and its catalogue.
    MAKE_VENUE = "run `tagtrail init` or `tagtrail join`"
    UPDATE = "run `tagtrail update`"
    GIVE_CATALOGUE = "run `tagtrail update VENUE --items FILE`"
    GIVE_MEDIA = "put the files beside the catalogue, or name their folder with --media"
    UNDO = "run `tagtrail update VENUE --undo`"
    CONFIRM = "give --yes"
    RENAME = "give --rename {ID} NEW"
    REOPEN = "run `tagtrail update VENUE --reopen {ITEM}`"
    PLACE = "run `tagtrail update VENUE --place {ITEM} X,Y`"
    SAVE_KEY = "run `tagtrail update VENUE --save-key FILE`"
    SET_TITLE = "run `tagtrail update VENUE --title TEXT`"
    SET_GUIDE = "run `tagtrail update VENUE --guide URL`"
    SET_LINKS = "run `tagtrail update VENUE --url TEMPLATE`"
    SET_LANGUAGE = "give --language {CODE}"
    SET_PLAN = "give --plan {FLOOR}=FILE"
    CHOOSE_PAGE = "give the page after the name, as in {FILE}#2"
    SET_LOGO = "give --logo FILE"
    SET_COLOUR = "give --colour COLOUR"
    SET_WELCOME = "give --welcome TEXT"
    CHOOSE_DETAILS = "give --detail {HEADING}"

    # How a table is read.
    CHOOSE_COLUMN = "give --column {ROLE}=HEADING"
    CHOOSE_NO_COLUMN = "give --column {ROLE}="
    NAME_COLUMNS = "name all its columns in order, as in --header {NAMES}"
    CHOOSE_SHEET = "choose a sheet with --sheet NAME"
    CHOOSE_ENCODING = "name its encoding, as in --encoding utf-8, --encoding cp1251 or --encoding utf-16-le"
    CHOOSE_DECIMAL = "give --decimal point or --decimal comma"
    CHOOSE_DATES = "give --dates day-first, month-first or year-first"
    SKIP_INCOMPLETE = "give --skip-incomplete"
    READ_AS_BASKETS = "give --baskets"
    READ_IN_ORDER = "give --in-order"
    READ_VISIT_PER_ROW = "give --visit-per-row"
    SPLIT_VISITS = "give --split-visits PAUSE"

    # Tags.
    FLASH = "run `tagtrail flash`"
    FLASH_ITEM = "run `tagtrail flash VENUE {ITEM}`"
    FLASH_ALL = "give --all"
    NAME_ITEM = "name the ITEM"
    MEND = "run `tagtrail restore`"
    ROLL_BACK = "run `tagtrail restore --force`"
    REPLACE = "name the ITEM and give --replace"
    ERASE = "run `tagtrail flash --erase`"
    FORCE = "give --force"
    USE_CHIP = "give --chip {CHIP}"
    GO_WITHOUT_PASSWORD = "give --open"
    OVERWRITE_LOAN_TAG = "run `tagtrail flash --overwrite-loan-tag {UID}`"
    MAKE_STAFF_TAG = "run `tagtrail flash --staff-tag`"
    LIST_CHIPS = "run `tagtrail chips`"
    CHECK_TAGS = "run `tagtrail backup`"
    GO_ON = "run `tagtrail backup VENUE --go-on`"
    RESTART_ROUND = "give --restart"
    REKEY = "run `tagtrail rekey`"
    FINISH_REKEY = "run `tagtrail rekey VENUE --finish`"
    RESTART_REKEY = "run `tagtrail rekey VENUE --again`"

    # Readers and lent devices.
    CHECK_READER = "run `tagtrail doctor`"
    SET_UP_COMPUTER = "{HOW}"
    CHOOSE_READER = "give --reader {READER}"
    USE_REAL_TAGS = "name a real reader with --reader"
    REHEARSE = "give --reader emulator"
    MAKE_PACK = "run `tagtrail pack`"
    REFRESH_DEVICES = "run `tagtrail pack` and `tagtrail join`"
    MAKE_SNAPSHOT = "run `tagtrail snapshot`"
    MERGE = "run `tagtrail merge`"

    # The history.
    LEARN = "run `tagtrail learn VENUE LOG`"
    LIST_LOGS = "run `tagtrail learn VENUE`"
    FORGET_LOG = "run `tagtrail learn VENUE --forget {LOG}`"
    CONFIRM_DATE = "give --confirm-date"
    CORRECT_DATE = "run `tagtrail redate VENUE {WRONG} RIGHT`"
    RECOVER = "run `tagtrail restore VENUE BACKUP --key KEY`"
    GO_ON_RECOVERING = "run `tagtrail restore VENUE BACKUP --reader READER`"
    RECOVER_ITEMS = "run `tagtrail restore VENUE BACKUP --items FILE`"
    FINISH_RECOVERY = "run `tagtrail restore VENUE BACKUP --finish`"

    # What is made for others to read.
    BUILD_GUIDE = "run `tagtrail guide`"
    CHECK_GUIDE = "run `tagtrail check`"
    MAKE_LABELS = "run `tagtrail labels`"
    CHOOSE_MONTH = "give --month {MONTH}"
    COMPARE_BACKUPS = "give --since"
    CHOOSE_OUTPUT = "choose another name with --out"
    CHOOSE_PORT = "choose another with --port, or let --port 0 find a free one"
    LIST_ALL = "give --json"


Wording = Mapping[Step, str]
"""A front end's words for the steps that it has a control for, each a clause such as "press “Mend”"."""

TERMINAL: Wording = {step: step.value for step in Step}


class Remedy(NamedTuple):
    step: Step
    purpose: str = ""
    """What the step achieves here, to follow "To": such as "overwrite it"."""
    argument: str = ""
    """What the step is taken on: an item's id, a column's role, a chip."""

    def worded(self, wording: Wording) -> str:
        """A sentence, or nothing if the front end has no such step."""
        clause = wording.get(self.step)
        if not clause:
            return ""
        clause = clause.format_map(defaultdict(lambda: self.argument) if self.argument else _Placeholders())
        return f"To {self.purpose}, {clause}." if self.purpose else f"{clause[0].upper()}{clause[1:]}."


class _Placeholders(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return name


class Message(str):
    """An error's text, a note or a warning. As a string, it is worded for a terminal.

    Putting it inside another string loses its remedies: use `after`.
    """

    found: str
    """Whole sentences that name no command, option or button."""
    remedies: tuple[Remedy, ...]

    def __new__(cls, found: str, *remedies: Remedy | Step) -> Self:
        given = tuple(Remedy(remedy) if isinstance(remedy, Step) else remedy for remedy in remedies)
        if isinstance(found, Message):
            given = found.remedies + given
            found = found.found
        message = super().__new__(cls, _sentences(found, given, TERMINAL))
        message.found, message.remedies = found, given
        return message

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.found, *self.remedies)

    def worded(self, wording: Wording) -> str:
        return _sentences(self.found, self.remedies, wording)

    def after(self, opening: str) -> "Message":
        """The same, with words in front, such as the name of the file that it is about."""
        return Message(opening + self.found, *self.remedies)


def _sentences(found: str, remedies: tuple[Remedy, ...], wording: Wording) -> str:
    return " ".join(filter(None, [found, *(remedy.worded(wording) for remedy in remedies)]))
