"""Files that release 0.2.0 wrote must open whole in every later version. Never make them again.

The venues are invented, and their keys guard nothing. `real-tags` holds emulated chips that the release took
for real tags, at an emulated PN532. In `expected.json`, `true` is a plain count of what happened in each
month, and `said` is what the release made of it, which is wrong in places. No visitor came back to an item.

The museum, in 2025, with every round at noon UTC:

| 1 March  | `visits.csv` is replayed, and six people click from d to g in the emulator. Tags are written. |
| 31 March | A full round: `march.backup` |
| 1 April  | The tag of d is replaced, and gets its counts back. The old one is `d-replaced`. |
| 30 April | A full round |
| 1 May    | h is retired, g is closed and f is promoted. |
| 16 May   | `merged.snapshot` comes in from the lent device. |
| 31 May   | A full round: `may.backup` |
| 1 June   | `venue.pack` and `guide` are made, and `device` joins again. |
| 10 June  | A round stops after a, b and c. The device writes `unmerged.snapshot`. |

The shop replayed `sales.csv` as baskets on 1 March 2025, and copied those counts onto its real tags. Then
four visitors and three phones came, and it did a round on 31 March.
"""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from emulator.chips import load_state, new_tag
from emulator.field import touch
from federation.store import Store
from reader import History, Reader, Snapshot, Venue
from tagformat.image import decode_image
from tests.support.cli import run
from tests.support.guide import Host, hosting, ids, phone
from tests.support.rigs import wait_until
from tests.support.staff import go_round
from tools.ratings.outbox import OUTBOX_FILE
from tools.ratings.sending import open_ratings

RELEASED = Path(__file__).with_name("0.2.0")
FULL_MONTHS = ("2025-03", "2025-04", "2025-05")
NOT_RETIRED = "abcdefg"


@pytest.fixture
def work_in(tmp_path, monkeypatch):
    def copy(name):
        monkeypatch.chdir(shutil.copytree(RELEASED / name, tmp_path / name, copy_function=shutil.copy))

    return copy


@pytest.fixture
def museum(work_in):
    work_in("museum")
    return json.loads(Path("expected.json").read_text())


@pytest.fixture
def shop(work_in):
    work_in("shop")
    return json.loads(Path("expected.json").read_text())


def real_tag(name):
    return load_state(Path("real-tags", f"{name}.cbor").read_bytes())


def held_by(tag, expected):
    found = decode_image(tag.chip, tag.user_area())
    before = {expected["ids"][number]: count for number, count in found.before.items()}
    return {"uid": tag.uid, "visits": found.head.visits, "before": before}


def file_names(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()}


def report(*words):
    return run("report", *words, "--json")


def column(found, name, items=NOT_RETIRED):
    rows = {row["item"]: row[name] for row in found["items"]}
    return {item: rows[item] for item in items}


def true_total(expected, name, months=None, items=NOT_RETIRED):
    chosen = [expected["true"][month][name] for month in months or expected["true"]]
    return {item: sum(month[item] for month in chosen) for item in items}


@pytest.mark.parametrize("month", FULL_MONTHS)
def test_each_month_is_as_it_was(museum, month):
    found, true = report("venue", "--month", month), museum["true"][month]
    assert not found["emulated"]
    assert column(found, "period_visits") == true_total(museum, "visits", [month])
    assert column(found, "period_phones_most") == true_total(museum, "phones", [month])
    assert [found["period"][name] for name in ("visits", "phones_most", "visitors")] == [
        sum(true["visits"].values()),
        sum(true["phones"].values()),
        true["visitors"],
    ]


def test_the_unfinished_round_keeps_what_it_read(museum):
    assert column(report("venue"), "visits", "abc") == true_total(museum, "visits", items="abc")


@pytest.mark.parametrize(
    "file", ["march.backup", "may.backup", "emulated.backup", "merged.snapshot", "unmerged.snapshot"]
)
def test_backups_and_snapshots_hold_their_counts_and_paths(museum, file):
    found, said = report(file), museum["said"]["reports"][file]
    assert (found["emulated"], found["visits"]) == (said["emulated"], said["visits"])
    assert column(found, "visits") == {item: said["items"][item]["visits"] for item in NOT_RETIRED}
    walks = {f"{row['from']} {row['to']}": row["walks"] for row in found["flows"]}
    assert {path: count for path, count in said["walks"].items() if count >= 3}.items() <= walks.items()


def test_two_backups_give_the_time_between(museum):
    found = report("may.backup", "--since", "march.backup")
    assert column(found, "period_visits") == true_total(museum, "visits", FULL_MONTHS[1:])


def test_snapshots_merge_late_and_twice(museum):
    run("merge", "venue", "unmerged.snapshot", "merged.snapshot", "march.backup", "--confirm-date")
    run("merge", "venue", "unmerged.snapshot")
    seen = museum["said"]["reports"]["unmerged.snapshot"]["items"]
    latest = {item: seen[item]["visits"] for item in "defg"} | true_total(museum, "visits", items="abc")
    assert column(report("venue"), "visits") == latest
    april = report("venue", "--month", "2025-04")
    assert column(april, "period_visits") == true_total(museum, "visits", ["2025-04"])


def test_a_new_round_knows_every_tag_and_adds_up_the_lifetime(museum, pn532):
    tags = [real_tag(item) for item in NOT_RETIRED]
    go_round(pn532, tags, "backup", "venue", "--restart", "--confirm-date")
    found = report("venue")
    assert column(found, "visits") == true_total(museum, "visits")
    assert column(found, "phones_most") == true_total(museum, "phones")
    assert {row["condition"] for row in found["tags"]} == {"sound"}
    assert [held_by(tag, museum) for tag in tags] == [museum["real_tags"][item] for item in NOT_RETIRED]


def test_a_history_that_is_made_again_after_the_upgrade_keeps_what_came_after_it(museum, pn532):
    new = new_tag(real_tag("a").chip, serial=77)
    go_round(pn532, [new], "restore", "venue", "--latest", "a", "--confirm-date")
    go_round(pn532, [new], "backup", "venue", "a")
    Path("venue/history.sqlite").unlink()
    assert f"{new.uid}: read" in go_round(pn532, [new], "backup", "venue", "a")


def test_months_whose_devices_had_reported_keep_their_phones(museum):
    found = report("venue", "--month", "2025-04")
    assert column(found, "period_phones") == true_total(museum, "phones", ["2025-04"])


def test_a_lost_laptop_is_recovered_from_a_backup(museum):
    run("restore", "recovered", "may.backup", "--key", "venue/key")
    assert column(report("recovered"), "visits") == true_total(museum, "visits", FULL_MONTHS)


def test_the_emulated_tags_hold_their_counts_and_know_the_replayed_log(museum):
    assert run("replay", "venue", "visits.csv", "--confirm-date", "--json")["played_before"] == 30
    for item in NOT_RETIRED:
        assert museum["emulated_tags"][item].items() <= run("inspect", "venue", item, "--json").items()
    found = report("venue", "--emulated")
    assert column(found, "visits") == {item: museum["emulated_tags"][item]["visits"] for item in NOT_RETIRED}
    assert run("tap", "venue", "a", "--visitor", "ann", "--json")["counted"]


@pytest.mark.parametrize("folder", ["venue", "device", "joined-now"])
def test_real_tags_count_on_and_lists_rest_on_the_snapshot(museum, folder):
    run("join", "venue.pack", "joined-now")
    venue = Venue.load(folder)
    reader, visit = Reader(venue, snapshot=Snapshot(venue, folder)), History()
    first, replaced = real_tag("a"), real_tag("d")
    taps = [reader.tap(touch(tag), visit) for tag in (first, replaced)]
    assert all(tap.counted for tap in taps)
    # Nobody came to a from another item, so only a snapshot can know where visitors go from there.
    assert taps[0].recommendations[0].item == museum["said"]["device_lists"]["a"][0]
    assert "isitors" in taps[0].recommendations[0].reason
    was, now = museum["real_tags"]["d"], held_by(replaced, museum)
    assert (now["visits"], now["before"]["a"]) == (was["visits"] + 1, was["before"]["a"] + 1)
    for name in ("media", "languages"):
        released = {path.name: path.read_bytes() for path in (RELEASED / "museum/venue" / name).iterdir()}
        assert released == {file: Path(folder, name, file).read_bytes() for file in released}


def test_the_device_still_has_its_snapshot(museum):
    saved, said = run("snapshot", "device", "--out", "now", "--json"), museum["said"]["snapshot"]
    assert (saved["tags"], saved["visits"]) == (said["tags"], said["visits"])


def test_the_guide_is_built_again_in_its_folder(museum):
    built = run("guide", "venue", "--out", "guide", "--json")
    assert (built["counts"], built["missing"]) == ("real", [])
    assert built["languages"] == museum["said"]["guide"]["languages"]
    run("guide", "venue", "--out", "afresh")
    assert file_names("guide") == file_names("afresh")
    assert [path.suffix for path in Path("guide").rglob("*")].count(".wav") == 1


def test_a_phone_goes_on_with_its_visit_in_the_new_guide(museum, chromium):
    run("guide", "venue", "--out", "guide")
    ((key, visit),) = json.loads(Path("phone-storage.json").read_text()).items()
    files = {name: Path("guide", name).read_bytes() for name in file_names("guide")}
    with hosting(Host(files.get)) as host, phone(chromium) as context:
        page = context.new_page()
        page.clock.set_fixed_time(json.loads(visit)["usedAt"] / 1000 + 60)
        page.add_init_script(f"localStorage[{json.dumps(key)}] ??= {json.dumps(visit)}")
        page.goto(f"{host.url}#3")
        page.wait_for_selector("#next > *")
        assert sorted(ids(page)) == ["e", "f"], "a, c and b are in the stored visit, and g is closed"


def test_the_shops_warmed_up_tags_count_on(shop):
    reader, visit = Reader(Venue.load("venue")), History()
    for item in shop["ids"]:
        assert held_by(tag := real_tag(item), shop) == shop["real_tags"][item]
        assert reader.tap(touch(tag), visit).counted
    assert column(report("venue"), "phones_most", shop["ids"]) == true_total(
        shop, "phones", items=shop["ids"]
    )
    assert column(report("venue", "--emulated"), "visits", shop["ids"]) == shop["sold"]


def test_the_ratings_store_opens_whole_and_takes_the_outbox(work_in, require):
    require(find_spec("zenoh"), "the federation extra")
    from federation.repository import Repository, RepositorySettings

    work_in("ratings")
    store = Store(Path("north.db"))
    stored = {(f"user-{u}", f"{item:03}", 1 + (u + item) % 5) for u in range(1, 15) for item in range(4)}
    stored.add(("user-1", "rare", 4.5))
    assert set(store.ratings()) == stored
    with Repository(store, RepositorySettings("north")), open_ratings("north.db", None, Path(), print):
        wait_until(lambda: not Path(OUTBOX_FILE).exists())
    sent = {("visitor-a", "007", 5), ("visitor-a", "014", 3), ("visitor-b", "002", 1)}
    assert set(store.ratings()) == {rating for rating in stored if rating[0] != "user-2"} | sent


def learnt_pairs(expected):
    """What the venue's lists take from logs, as a joined device gets it."""
    run("pack", "venue", "--out", "now.pack")
    run("join", "now.pack", "joined-now")
    paired, names = (
        Snapshot(Venue.load("joined-now"), "joined-now").evidence.learnt.paired["item"],
        expected["ids"],
    )
    return {
        frozenset((names[n], names[other]))
        for n, row in enumerate(paired)
        for other in row
        if other < len(names)
    }


def test_a_replayed_log_is_learnt_without_the_emulators_clicks(museum):
    (log,) = run("learn", "venue", "--json")["logs"]
    assert (log["name"], log["ordered"]) == ("Replayed before the upgrade", True)
    assert learnt_pairs(museum) == set(map(frozenset, ("ae", "ec", "bf")))


def test_replayed_baskets_are_learnt_with_no_order_until_their_file_takes_their_place(shop):
    (old,) = run("learn", "venue", "--json")["logs"]
    assert not old["ordered"]
    pairs = learnt_pairs(shop)
    assert {frozenset(("tea", "mug")), frozenset(("pot", "map"))} < pairs
    assert run("learn", "venue", "sales.csv", "--confirm-date", "--json")["replaced"] == [old["id"]]
    assert learnt_pairs(shop) == pairs
