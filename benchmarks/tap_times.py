"""Modelled tap times on every chip, beside the plain way: on the virtual clock, and on the wire.

    python benchmarks/tap_times.py --data FOLDER [--log NAME] [--chip CHIP] [--exact] [--visitors N]

The plain way is the paper's table (4 bytes each for N and R, for as much of the catalogue as fits) in one
NDEF record, through nfcpy's `tag.ndef`, on the same emulated chip and log. nfcpy has no ISO 15693, so there
it is the same steps through our own commands: read the message, empty its length, write the changed blocks,
and put the length back. It gets no link, password or read-back, which only helps it.

On the wire, evenly spread taps go through nfcpy's driver to an emulated serial PN532, which counts the bytes
(see `emulator.serve.wire_time`). The plain way goes through stock nfcpy. A PN532 has no ISO 15693.
"""

import struct
import time
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path

import click
import ndef
import nfc.clf
import nfc.tag
import numpy as np

from emulator.chips import new_tag
from emulator.field import touch, touch_nfcpy
from emulator.replay import replay
from emulator.serve.pn532 import Pn532Server
from emulator.serve.wire_time import time_on_the_wire
from emulator.store import Tags
from reader import History, Reader
from reader.contact import Contact
from reader.core.settings import Settings
from reader.counting import count_visit
from reader.links.identify import identify
from reader.links.nfcpy_device import NfcpyDriver, open_frontend
from reader.venue import Venue
from tagformat.chips import CHIPS
from tagformat.commit import WantedBytes, plan_round
from tagformat.framing import FRAME_PEEK, empty_frame, message_end
from tagformat.head import MAX_VISITS
from tagformat.layout import align
from tagformat.sampling import life_in_taps
from train_ranking import load

PLAIN_TAPS, WIRE_TAPS = 300, 1000
_RECORD_TYPE, _FRAMING_BYTES = "a/b", 40


def ours(venue, visits):
    tags = Tags(venue)
    for number in venue.catalogue.active:
        tags[number]  # Flashed now, so that the processor time is that of taps.
    started = time.process_time()
    times = np.array([(tap.first_ms, tap.total_ms) for taps in replay(tags, visits) for tap in taps])
    processor_ms = 1000 * (time.process_time() - started) / len(times)
    return times, processor_ms


def ours_on_the_wire(venue, visits):
    tags, reader, count, found = Tags(venue), Reader(venue), 0, []
    step = max(1, sum(map(len, visits)) // WIRE_TAPS)

    def tap(history, meter):
        driver.poll()
        assert reader.tap(identify(driver.connect(), meter), history).counted

    with Pn532Server() as server, closing(NfcpyDriver(server.path)) as driver:
        for visit in visits:
            history = History()
            for number in visit:
                if (count := count + 1) % step:
                    count_visit(Contact(touch(tags[number]), venue.id), history, venue)
                else:
                    driver.poll()  # As between any two taps, the reader finds its field empty.
                    found.append(time_on_the_wire(server, tags[number], partial(tap, history)))
    return np.array(found)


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


def plain_tag(chip, message):
    touch(firmware := new_tag(chip)).format()
    firmware.load_user_area(empty_frame(chip))
    touch_nfcpy(firmware)[0].ndef.octets = message
    return firmware


def plain_tap(chip, before, after):
    if chip.tag_type == 5:
        firmware = new_tag(chip)
        areas = [type5_area(chip, *state) for state in ((before, len(before)), (before, 0), (after, 0))]
        areas.append(type5_area(chip, after, len(after)))
        firmware.load_user_area(areas[0])
        tag = touch(firmware)
        tag.read(FRAME_PEEK, message_end(chip, tag.read(0, FRAME_PEEK)) - FRAME_PEEK)
        first_ms = tag.meter.elapsed_ms
        for old, new in pairwise(areas):
            for write in plan_round(chip.page_bytes, WantedBytes(0, new, [old]), [], seal_first=True):
                tag.write(*write)
        return first_ms, tag.meter.elapsed_ms
    tag, meter = touch_nfcpy(plain_tag(chip, before))
    assert tag.ndef.octets == before
    first_ms = meter.elapsed_ms
    tag.ndef.octets = after
    return first_ms, meter.elapsed_ms


def plain_on_the_wire(chip, tables):
    def tap(before, after, meter):
        tag = nfc.tag.activate(frontend, frontend.sense(nfc.clf.RemoteTarget("106A")))
        assert tag.ndef.octets == before
        tag.ndef.octets = after

    with Pn532Server() as server, open_frontend(server.path) as frontend:
        return np.array(
            [time_on_the_wire(server, plain_tag(chip, old), partial(tap, old, new)) for old, new in tables]
        )


def plain_messages(chip, items, visits):
    declared = chip.type2_cc[2] * 8 if chip.tag_type == 2 else chip.user_bytes
    return list(plain_tables(visits, min(items, (declared - _FRAMING_BYTES) // 8)))


def model_cells(venue, visits, tables):
    times, processor_ms = ours(venue, visits)
    (_, total), (first_99, total_99) = np.percentile(times, (50, 99), axis=0)
    plain_first, plain_total = np.median([plain_tap(venue.chip, *pair) for pair in tables], axis=0)
    return {
        "First, 99%": f"{first_99:,.0f}",
        "Total, median": f"{total:,.0f}",
        "Total, 99%": f"{total_99:,.0f}",
        "Plain: first": f"{plain_first:,.0f}",
        "Plain: total": f"{plain_total:,.0f}",
        "Times as fast": f"{plain_total / total:.1f}",
        "Life, taps": f"{life_in_taps(venue.chip.endurance, MAX_VISITS):,}",
        "Processor": f"{processor_ms / times[:, 1].mean():.2%}",
    }


def wire_cells(venue, visits, tables):
    (ms, frames, commands), (ms_99, _, _) = np.percentile(ours_on_the_wire(venue, visits), (50, 99), axis=0)
    plain_ms, plain_frames, _ = np.median(plain_on_the_wire(venue.chip, tables), axis=0)
    return {
        "On the wire, median": f"{ms:,.0f}",
        "99%": f"{ms_99:,.0f}",
        "Frames": f"{frames:.0f}",
        "Tag commands": f"{commands:.0f}",
        "Plain: median": f"{plain_ms:,.0f}",
        "Plain: frames": f"{plain_frames:.0f}",
        "Times as fast": f"{plain_ms / ms:.1f}",
    }


def print_table(cells_of, chips, items, visits, settings):
    for row, chip in enumerate(chips):
        cells = cells_of(
            Venue.create(items, chip, settings), visits, plain_messages(chip, len(items), visits)
        )
        if not row:
            print(f"\n| Chip | {' | '.join(cells)} |\n" + "|---" * (len(cells) + 1) + "|")
        print(f"| `{chip.name}` | {' | '.join(cells.values())} |", flush=True)


@click.command(help=__doc__)
@click.option("--data", envvar="TAGTRAIL_DATA", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--log", "logs", multiple=True, default=("museum-hecht", "shop-online-retail"))
@click.option("--chip", "chips", multiple=True, default=tuple(CHIPS), type=click.Choice(list(CHIPS)))
@click.option("--exact", is_flag=True, help="As --window all --half-life off.")
@click.option("--visitors", type=int, help="Play only the first so many.")
def main(data, logs, chips, exact, visitors):
    settings = Settings(window=None, half_life=None) if exact else Settings()
    chips = [CHIPS[name] for name in chips]
    for name in logs:
        items, visits = load(data / name)
        visits = visits[:visitors]
        print(f"\n{name}, {sum(map(len, visits)):,} taps without returns. Times are modelled, in ms.")
        print_table(model_cells, chips, items, visits, settings)
        print_table(wire_cells, [chip for chip in chips if chip.tag_type != 5], items, visits, settings)


if __name__ == "__main__":
    main()
