"""What staff should know about a guide that was just built, above all what its host can learn."""

from collections.abc import Sequence

from tagformat.messages import Message, Remedy, Step
from tools.guide.download import MOST_UNASKED_BYTES, Kept
from tools.guide.site import GuideSite
from tools.history.lists import Basis

_MOST_NAMED = 5


def a_few(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (", …" if len(names) > _MOST_NAMED else "")


def source_of_lists(basis: Basis | None) -> str:
    return {
        None: "No tag has counts yet, so the lists go by what is near and what is alike.",
        Basis.LEARNT: "No tag has counts yet, so the lists rest on the logs that were learnt.",
        Basis.EMULATED: "The lists rest on the counts of the rehearsal's tags.",
        Basis.REAL: "The lists rest on the counts of real tags.",
    }[basis]


def host_log(site: GuideSite) -> list[str]:
    """Sentences on what phones fetch, and so on what the web host's log will show of a visitor."""
    sentences = [
        f"A phone downloads up to {max(0.1, site.kept_bytes / 1e6):.1f} MB of it, to keep for use offline.",
        "The host's log will show when a phone opens the guide, but not the item in the link.",
    ]
    group = "a group of items from all over the venue, one of which is on the visitor's screen"
    if site.kept != Kept.EVERYTHING:
        left_out = "texts" if site.kept == Kept.NOTHING else "pictures"
        sentences.append(
            f"The guide is larger than the {MOST_UNASKED_BYTES // 10**6} MB that a phone fetches unasked, so "
            f"some {left_out} need a connection. The log will then show {group}."
        )
    elif site.has_pictures or site.part_count > 1:
        sentences.append(f"Until a phone has downloaded the guide, the log will show {group}.")
    if site.has_pictures:
        sentences.append("The log will show each picture that a visitor enlarges.")
    if site.has_audio:
        sentences.append("The log will show each recording that a visitor plays.")
    return sentences


def warnings(site: GuideSite) -> list[Message]:
    found = []
    if site.missing:
        lack = f"The venue's media folder lacks {a_few(site.missing)}. The guide was built without."
        found.append(Message(lack, Remedy(Step.GIVE_CATALOGUE, "bring them back"), Step.GIVE_MEDIA))
    if not site.venue.settings.guide:
        found.append(
            Message("The tags do not link to the guide.", Remedy(Step.SET_GUIDE, "give them its address"))
        )
    return found
