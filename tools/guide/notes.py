"""What staff should know about a guide that was just built, above all what its host can learn."""

from reader.screens.content import PART_SIZE
from reader.storage.backup import Backup
from tools.guide.site import MOST_KEPT_BYTES, GuideSite, Kept

_MOST_NAMED = 5
_LIMIT = f"more than the {MOST_KEPT_BYTES // 10**6} MB that a phone is asked to download"


def source_of_lists(counts: Backup | None) -> str:
    if not counts:
        return "No tag has counts yet, so the lists go by nearness and the route."
    if counts.emulated:
        return "The lists rest on the counts of emulated tags. For real ones, give a backup of them."
    return "The lists rest on the counts of real tags."


def host_log(site: GuideSite) -> list[str]:
    """Sentences on what phones fetch, and so on what the web host's log will show of a visitor."""
    group = f"which group of {PART_SIZE} items each tap and each recommendation belongs to"
    pictures = (
        "each picture on a visitor's screen" if site.part_count > 1 else "the picture of the item on screen"
    )
    early = [group] * (site.part_count > 1 and site.kept != Kept.NOTHING)
    early += [pictures] * (site.has_pictures and site.kept == Kept.EVERYTHING)
    sentences = ["The host's log will show when a phone opens the guide, but not the item in the link."]
    if site.kept_bytes:
        sentences.insert(
            0, f"A phone downloads {max(0.1, site.kept_bytes / 1e6):.1f} MB of it, to keep for use offline."
        )
    if site.part_count > 1:
        sentences.append("This venue is too large for a phone to fetch whole before its first list.")
    if early:
        sentences.append(f"Until a phone has downloaded the guide, the log will show {', and '.join(early)}.")
    if site.kept == Kept.NOTHING:
        sentences.append(
            f"The texts come to {_LIMIT}. So the guide needs a connection, and the log will always "
            f"show {group}."
        )
    if site.has_pictures and site.kept != Kept.EVERYTHING:
        sentences.append(
            f"With its pictures the guide is {_LIMIT}. So they need a connection, and the log will always "
            f"show {pictures}, from which a visitor's route can be told."
        )
    if site.has_audio:
        sentences.append("The log will show each recording that a visitor plays.")
    return sentences


def warnings(site: GuideSite) -> list[str]:
    found = []
    if site.missing:
        names = ", ".join(site.missing[:_MOST_NAMED]) + (", …" if len(site.missing) > _MOST_NAMED else "")
        found.append(
            f"The venue's media folder lacks {names}. The guide was built without. To bring them back, run "
            "`tagtrail update VENUE --items FILE` with the pictures and recordings beside that file."
        )
    if not site.venue.settings.guide:
        found.append(
            "The tags do not link to the guide. Once you know its address, run "
            "`tagtrail update VENUE --guide URL`."
        )
    return found
