"""Modelled tap times on every chip, beside the plain way, with the life of the busiest page.

    python benchmarks/tap_times.py --data FOLDER [--log NAME] [--chip CHIP] [--exact] [--visitors N]

The plain way is the paper's table (4 bytes each for N and R, for as much of the catalogue as fits) in one
NDEF record, through nfcpy's `tag.ndef`, on the same emulated chip and log. nfcpy has no ISO 15693, so there
it is the same steps through our own commands: read the message, empty its length, write the changed blocks,
and put the length back. It gets no link, password or read-back, which only helps it.
"""

import struct
import time
from itertools import pairwise
from pathlib import Path

import click
import ndef
import numpy as np

from emulator.chips import new_tag
from emulator.field import touch, touch_nfcpy
from emulator.replay import replay
from emulator.store import Tags
from reader.core.settings import Settings
from reader.venue import Venue
from tagformat.chips import CHIPS
from tagformat.commit import Change, plan_round
from tagformat.framing import FRAME_PEEK, empty_frame, message_end
from tagformat.layout import align
from train_ranking import load

PLAIN_TAPS = 300
_RECORD_TYPE, _FRAMING_BYTES = "a/b", 40


def ours(venue, visits):
    tags = Tags(venue)
    for number in venue.catalogue.active:
        tags[number]  # Flashed now, so that the processor time is that of taps.
    started = time.process_time()
    times = np.array([(tap.first_ms, tap.total_ms) for taps in replay(tags, visits) for tap in taps])
    processor_ms = 1000 * (time.process_time() - started) / len(times)
    taps = np.bincount([stop for visit in visits for stop in visit])
    wear = max(max(tags[number].wear) / count for number, count in enumerate(taps) if count)
    return times, processor_ms, venue.chip.endurance / wear


def plain_tables(visits, capacity):
    """Figure 3, run over the log: a tag's table before and after each of some evenly spread taps."""
    step = max(1, sum(map(len, visits)) // PLAIN_TAPS)
    tables, totals, count = {}, {}, 0
    for visit in visits:
        for place, here in enumerate(visit):
            table = tables.setdefault(here, np.zeros(capacity, [("N", "<u4"), ("R", "<f4")]))
            before = (totals.get(here, 0), table.tobytes()) if (count := count + 1) % step == 0 else None
            totals[here] = totals.get(here, 0) + 1
            seen = [item for item in visit[:place] if item < capacity]
            table["N"][seen] += 1
            table["R"][seen] = (1 + np.array([totals[item] for item in seen]) / totals[here]) * table["N"][
                seen
            ]
            if before:
                yield [plain_message(*state) for state in (before, (totals[here], table.tobytes()))]


def plain_message(total, table):
    return b"".join(ndef.message_encoder([ndef.Record(_RECORD_TYPE, "", struct.pack("<I", total) + table)]))


def type5_area(chip, message, length):
    area = chip.type5_cc + b"\x03\xff" + length.to_bytes(2) + message + b"\xfe"
    return area.ljust(align(len(area), chip.page_bytes), b"\0")


def plain_tap(chip, before, after):
    firmware = new_tag(chip)
    if chip.tag_type == 5:
        areas = [type5_area(chip, *state) for state in ((before, len(before)), (before, 0), (after, 0))]
        areas.append(type5_area(chip, after, len(after)))
        firmware.load_user_area(areas[0])
        tag = touch(firmware)
        tag.read(FRAME_PEEK, message_end(chip, tag.read(0, FRAME_PEEK)) - FRAME_PEEK)
        first_ms = tag.meter.elapsed_ms
        for old, new in pairwise(areas):
            for write in plan_round(chip.page_bytes, Change(0, new, [old]), [], seal_first=True):
                tag.write(*write)
        return first_ms, tag.meter.elapsed_ms
    touch(firmware).format()
    firmware.load_user_area(empty_frame(chip))
    touch_nfcpy(firmware)[0].ndef.octets = before
    tag, meter = touch_nfcpy(firmware)
    assert tag.ndef.octets == before
    first_ms = meter.elapsed_ms
    tag.ndef.octets = after
    return first_ms, meter.elapsed_ms


def plain(chip, items, visits):
    declared = chip.type2_cc[2] * 8 if chip.tag_type == 2 else chip.user_bytes
    capacity = min(items, (declared - _FRAMING_BYTES) // 8)
    return np.array([plain_tap(chip, *messages) for messages in plain_tables(visits, capacity)])


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--log", "logs", multiple=True, default=("museum-hecht", "shop-online-retail"))
@click.option("--chip", "chips", multiple=True, default=tuple(CHIPS))
@click.option("--exact", is_flag=True, help="As --window all --half-life off.")
@click.option("--visitors", type=int, help="Play only the first so many.")
def main(data, logs, chips, exact, visitors):
    settings = Settings(window=None, half_life=None) if exact else Settings()
    for name in logs:
        items, visits = load(data / name)
        visits = visits[:visitors]
        print(f"\n{name}, {sum(map(len, visits)):,} taps without returns. Times are modelled, in ms.\n")
        print(
            "| Chip | first, 99% | total, median | total, 99% | Plain: first | Plain: total | Times as fast ",
            end="",
        )
        print("| Life, taps | Processor |\n" + "|---" * 9 + "|")
        for chip in map(CHIPS.get, chips):
            times, processor_ms, life = ours(Venue.create(items, chip, settings), visits)
            (_, total), (first_99, total_99) = np.percentile(times, (50, 99), axis=0)
            plain_first, plain_total = np.median(plain(chip, len(items), visits), axis=0)
            cells = [f"{value:,.0f}" for value in (first_99, total, total_99, plain_first, plain_total)]
            share = processor_ms / times[:, 1].mean()
            cells += [f"{plain_total / total:.1f}", f"{life:,.0f}", f"{share:.2%}"]
            print(f"| `{chip.name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
