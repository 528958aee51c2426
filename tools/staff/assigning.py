"""Giving a tag an item: which item it may take, and the writes and register entries that do it."""

from collections.abc import Iterable
from typing import NamedTuple

from reader.contact import WriteFailedError
from reader.links.tag import Tag
from reader.venue import Venue
from tagformat.chips import Chip, chip_named
from tagformat.errors import State
from tagformat.image import Counters, encode_image
from tagformat.layout import align
from tools.staff.bench import Bench, LeftAloneError
from tools.staff.fitting import fit_counters, newest
from tools.staff.register import UNKNOWN, Holder
from tools.staff.survey import EMPTY, Finding, has_frame, invites_multi_block_reads, with_multi_block_reads
from tools.staff.writing import Rewrite


class Choices(NamedTuple):
    """What staff have asked for."""

    item: int | None = None
    chip: Chip | None = None
    """The chip of new tags, if it is not the venue's."""
    replace: bool = False
    force: bool = False
    open: bool = False
    multi_block_reads: bool | None = None
    """None leaves a tag's flag as it is."""


def plan_of(venue: Venue, counters: Counters) -> str:
    """What, beside a new link, calls for flashing a tag again: see `is_outdated`."""
    return (
        f"open={venue.settings.open} ledger={bool(counters.segments)} limit={counters.head.shape.item_limit}"
    )


def is_outdated(venue: Venue, holder: Holder) -> bool:
    chip = chip_named(holder.chip)
    frame, blank = venue.blank_tag(holder.item, chip)
    (settings, _, limit), wanted = holder.plan.rpartition("="), plan_of(venue, blank).rpartition("=")[0]
    changed = bool(holder.plan) and (settings != wanted or int(limit) < len(venue.catalogue))
    locked_out = holder.generation not in (None, UNKNOWN, *venue.generations)
    return changed or locked_out or not has_frame(chip, holder.frame, frame)


def next_free(bench: Bench, todo: Iterable[int]) -> int | None:
    owned = bench.register.owned()
    return next((number for number in todo if number not in owned), None)


def prompt_for(bench: Bench, todo: Iterable[int], choices: Choices) -> str:
    """Ask for a tag that may be half written first, and then for a new tag if any item needs one."""
    if choices.item is not None and choices.replace:
        return f"Next: a tag for {bench.name(choices.item)}."
    lines = [
        f"Tag {draft.uid} is not finished. Present it again: {bench.name(draft.item)} waits for it."
        for draft in bench.register.unfinished()
        if draft.item is not None and draft.item in todo
    ]
    if (free := next_free(bench, todo)) is not None:
        lines.append(f"Next: a new tag for {bench.name(free)}.")
    return " ".join(lines)


def require_expendable(bench: Bench, found: Finding, force: bool) -> None:
    """Refuse to overwrite anything but nothing at all, or what a cut flash has left."""
    if force or found.state in EMPTY or found.draft:
        return
    if found.state is not State.OURS:
        detail = found.note.split(". ")[0]
        raise LeftAloneError(f"{detail}. It was left as it is. --force overwrites it.")
    assert found.item is not None
    note = found.note or f"This tag carries {bench.name(found.item)}, which is not in the catalogue now."
    raise LeftAloneError(f"{note} It was left as it is. --force reuses it, and `flash --erase` wipes it.")


def claim(bench: Bench, tag: Tag, found: Finding, todo: Iterable[int], choices: Choices) -> int:
    """The item that this tag is to carry. A tag in service keeps its own, whatever is next in line."""
    catalogue, own = bench.venue.catalogue, found.item
    if own is not None and found.stray and choices.replace and own == choices.item:
        return own
    if own is not None and own < len(catalogue) and own not in catalogue.retired and not found.stray:
        if choices.item not in (None, own):
            raise LeftAloneError(f"This tag carries {bench.name(own)}. It was left as it is.")
        if found.state not in (State.OURS, State.DAMAGED):
            require_expendable(bench, found, choices.force)
        unvouched = not (found.holder or found.draft or choices.force or choices.item == own)
        if unvouched and not has_frame(tag.chip, found.frame, bench.venue.blank_tag(own, tag.chip)[0]):
            raise LeftAloneError(
                f"This tag is not in the register. It has the number of {bench.name(own)}, but another link. "
                "If it is that item's tag, name the ITEM."
            )
        return own
    require_expendable(bench, found, choices.force)
    number = next_free(bench, todo) if choices.item is None else choices.item
    if number is None:
        raise LeftAloneError("No item is waiting for a new tag. To replace a tag, name its ITEM.")
    if (owner := bench.register.owner(number)) and not choices.replace:
        raise LeftAloneError(f"{bench.name(number)} is on tag {owner}. --replace moves it to a new tag.")
    wanted = choices.chip or bench.venue.chip
    if tag.chip != wanted and (choices.chip or not choices.replace):
        raise LeftAloneError(
            f"This tag is a {tag.chip.name} ({tag.chip.user_bytes:,} bytes), and {wanted.name} "
            f"({wanted.user_bytes:,} bytes) was expected. To use it, give --chip {tag.chip.name}."
        )
    return number


def learnt(bench: Bench, found: Finding, number: int) -> Counters | None:
    """The item's counts: on this tag, or saved from a tag whose flashing was cut."""
    saved = [draft.counters for draft in bench.register.unfinished(number)]
    return newest(found.counters if found.item == number else None, *saved)


def lay_out_for(
    bench: Bench, tag: Tag, found: Finding, number: int, counters: Counters | None, choices: Choices
) -> tuple[bytes, Counters]:
    """The item's frame, and these counts fitted in after it. May raise NoRoomError."""
    frame, blank = bench.venue.blank_tag(number, tag.chip)
    invited = choices.multi_block_reads
    if invited is None:
        invited = invites_multi_block_reads(tag.chip, found.holder.frame if found.holder else found.frame)
    fitted = fit_counters(counters or blank, blank.label, bench.venue.settings.half_life)
    return with_multi_block_reads(tag.chip, frame, invited), fitted


def place(bench: Bench, tag: Tag, found: Finding, frame: bytes, counters: Counters, *, protect: bool) -> bool:
    """Make the tag hold exactly this, and enter it as its item's holder. Says whether it was written."""
    chip, register, writes = tag.chip, bench.register, tag.meter.writes
    generation = bench.unlock(tag)
    wanted = bench.venue.generations[0] if protect and chip.has_password else None
    image = encode_image(chip, frame, counters)
    contact, old = found.contact, found.counters
    in_place = contact and old and not found.draft and (found.frame, old.label) == (frame, counters.label)
    is_right = old and in_place and not found.was_cut and encode_image(chip, frame, old) == image
    if contact and in_place and generation == wanted:
        if not is_right:
            contact.commit(counters.head.copy(), dict(enumerate(counters.segments)))
    else:
        wipe_to = _begin(bench, tag, found, counters)
        if generation != wanted or found.draft:
            tag.protect(None if wanted is None else bench.secret(tag.uid, wanted))
            register.set_generation(tag.uid, wanted)
        if not is_right:
            label_at = align(len(frame), chip.page_bytes)
            _rewrite(bench, tag, Rewrite(tag, image, label_at, wipe_to, after_cut=found.was_cut))
    own_visits = old.head.visits - found.holder.inherited if old and found.holder else 0
    if found.holder and not old and found.draft:
        own_visits = counters.head.visits - found.holder.inherited
    plan, inherited = plan_of(bench.venue, counters), counters.head.visits - max(own_visits, 0)
    register.finish(tag.uid, Holder(counters.label.item, tag.uid, chip.name, frame, plan, wanted, inherited))
    return tag.meter.writes > writes


def release(bench: Bench, tag: Tag, found: Finding, image: bytes) -> None:
    """Give a tag contents that are not this venue's, and no password."""
    generation = bench.unlock(tag)
    wipe_to = _begin(bench, tag, found, None)
    Rewrite(tag, image, None, wipe_to, after_cut=found.was_cut).prepare()
    if generation is not None or found.draft:
        tag.protect(None)
    bench.register.finish(tag.uid, None)


def _begin(bench: Bench, tag: Tag, found: Finding, counters: Counters | None) -> int:
    if found.draft:
        wipe_to = tag.chip.user_bytes if found.draft.wipe_to else 0
    elif found.contact:
        wipe_to = found.contact.layout.end
    else:
        wipe_to = 0 if found.state in EMPTY and not found.holder else tag.chip.user_bytes
    bench.register.begin(tag.uid, tag.chip, wipe_to, counters)
    tag.format()
    return wipe_to


def _rewrite(bench: Bench, tag: Tag, rewrite: Rewrite) -> None:
    rewrite.prepare()
    bench.register.set_sealing(tag.uid, True)
    try:
        rewrite.seal()
    except WriteFailedError:
        bench.register.set_sealing(tag.uid, False)
        raise
