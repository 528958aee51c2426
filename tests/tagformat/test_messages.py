"""One message, worded by each front end."""

import copy
import json
import pickle

from tagformat.errors import State, TagtrailError, UnusableTagError, message_of
from tagformat.messages import TERMINAL, Message, Remedy, Step

MESSAGE = Message("Two columns fit.", Remedy(Step.CHOOSE_COLUMN, "choose one", "name"), Step.LIST_ALL)


def test_as_a_string_it_is_worded_for_a_terminal():
    text = "Two columns fit. To choose one, give --column name=HEADING. Give --json."
    assert MESSAGE == str(TagtrailError(MESSAGE)) == json.loads(json.dumps(MESSAGE)) == text
    assert str(TagtrailError(MESSAGE.found, *MESSAGE.remedies)) == text


def test_a_front_end_leaves_out_the_steps_that_it_lacks():
    assert (
        MESSAGE.worded({Step.CHOOSE_COLUMN: "use the list"})
        == "Two columns fit. To choose one, use the list."
    )


def test_users_text_stays_as_it_is():
    message = Message("The cluster {bomb} --force.", Remedy(Step.FLASH_ITEM, "write {it}", "{0}"))
    assert message == "The cluster {bomb} --force. To write {it}, run `tagtrail flash VENUE {0}`."


def test_every_step_reads_without_an_argument():
    assert not [step for step in Step if "{" in Remedy(step).worded(TERMINAL)]


def test_remedies_survive_copying_and_wrapping():
    error = pickle.loads(pickle.dumps(TagtrailError(MESSAGE)))
    for message in (copy.deepcopy(MESSAGE), MESSAGE.after("a.csv: "), message_of(error)):
        assert message.remedies == MESSAGE.remedies
    assert UnusableTagError(State.BLANK).message.worded({}) == "This tag is blank."
