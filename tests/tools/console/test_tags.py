"""The jobs at the reader, in Chromium, through the emulated PN532 and in a rehearsal."""

from playwright.sync_api import expect

from emulator.chips import new_tag
from emulator.field import touch
from reader import Venue
from reader.app.staff_tag import staff_tag_frame
from reader.links.diagnosis import Diagnosis, ReaderProblem
from tagformat.chips import CHIPS
from tagformat.framing import frame
from tagformat.messages import Message, Remedy, Step
from tests.support.console import go, present, press, saved_by, see
from tests.support.staff import Known, counts, equipped, make_venue, walk
from tools.staff.flashing import flash
from tools.staff.packs import join

CHIP = CHIPS["ntag216"]


def foreign_tag(serial):
    tag = new_tag(CHIP, serial=serial)
    tag.load_user_area(frame(CHIP, url="https://example.com/other", text="").ljust(CHIP.user_bytes, b"\0"))
    return tag


def test_tags_are_written_one_at_a_time_across_a_reload_and_a_stop(open_console, folder, pn532):
    page, tags = open_console(folder, pn532.path, "Tags"), [new_tag(CHIP, serial=n) for n in range(3)]
    see(page, "Real tags.")
    press(page, "Write tags")
    expect(page.locator(".name")).to_have_text("Thing 0")
    assert page.locator(".name").evaluate("name => parseFloat(getComputedStyle(name).fontSize)") > 60
    present(page, pn532, tags[0], "Written: Thing 0")
    assert page.evaluate("sounds") == ["sine"] * 2
    page.reload()
    expect(page.locator(".name")).to_have_text("Thing 1")
    press(page, "Switch to a rehearsal")
    see(page, "A job is still under way")
    present(page, pn532, tags[1], "Written: Thing 1")
    pn532.remove()
    press(page, "Stop")
    see(page, "Written: 2. 1 item to go.")
    press(page, "Go on")
    present(page, pn532, tags[2], "Written: Thing 2")
    see(page, "Finished")
    assert [counts(tag)[0] for tag in tags] == [0, 1, 2]
    assert all(touch(tag).is_protected() for tag in tags)


def test_agreeing_to_overwrite_holds_for_one_tag(open_console, folder, pn532):
    page, first, second = open_console(folder, pn532.path, "Tags"), foreign_tag(1), foreign_tag(2)
    untouched = second.user_area()
    press(page, "Write tags")
    see(page, "Thing 0")
    present(page, pn532, first, "Not changed")
    assert page.evaluate("sounds") == ["square"] * 3
    assert "--" not in page.locator("main").inner_text()
    press(page, "Overwrite this tag", "Overwrite this tag")
    see(page, "Written: 1. 2 items to go.")
    pn532.place(second)
    press(page, "Go on")
    expect(page.locator(".outcome")).to_have_text("Not changed")
    assert (counts(first)[0], second.user_area()) == (0, untouched)

    pn532.place(other_chip := new_tag(CHIPS["ntag215"], serial=3))
    press(page, "Use this kind of tag", "Use this kind of tag")
    expect(page.locator(".outcome")).to_have_text("Written: Thing 1")
    assert counts(other_chip)[0] == 1


def test_going_without_a_password_holds_for_one_look_alike(open_console, folder, pn532):
    page, tags = open_console(folder, pn532.path, "Tags"), [new_tag(CHIP, serial=n) for n in range(2)]
    for tag in tags:
        tag.version = b""
    press(page, "Write tags")
    present(page, pn532, tags[0], "Not changed")
    press(page, "Use it without a password", "Use it without a password")
    see(page, "Written: 1. 2 items to go.")
    assert (counts(tags[0])[0], touch(tags[0]).is_protected()) == (0, False)
    pn532.place(tags[1])
    press(page, "Go on")
    expect(page.locator(".outcome")).to_have_text("Not changed")
    assert not tags[1].writes


def test_only_the_loan_tag_that_staff_agreed_to_is_overwritten(open_console, tmp_path, acr1552u):
    make_venue(folder := tmp_path / "library", "slix2")
    page = open_console(folder, acr1552u.path, "Tags")
    tags = [new_tag(CHIPS["slix2"], serial=n) for n in range(2)]
    for number, tag in enumerate(tags):
        tag.load_user_area(b"\x11\x03" + (3900123 + number).to_bytes(3))
    press(page, "Write tags")
    present(page, acr1552u, tags[0], "Not changed")
    press(page, "Overwrite this loan tag", "Overwrite this loan tag")
    expect(page.locator(".outcome")).to_have_text("Written: Thing 0")
    present(page, acr1552u, tags[1], "Not changed")
    see(page, "for item 3900124")
    assert (counts(tags[0])[0], bool(tags[1].writes)) == (0, False)


def test_a_check_finds_a_missing_tag_and_its_replacement_has_its_counts(open_console, tmp_path, pn532):
    tags = equipped(folder := tmp_path / "venue")
    page = open_console(folder, pn532.path, "Tags")
    press(page, "Check the tags")
    for number in (2, 0, 1):
        present(page, pn532, tags[number], f"Checked: Thing {number}")
    see(page, "Finished")
    go(page, "Tags")
    see(page, "No tag needs attention")
    pn532.remove()
    tags[2].load_user_area(tags[2].user_area()[:64].ljust(CHIP.user_bytes, b"\x55"))
    press(page, "Check the tags")
    present(page, pn532, tags[0], "Checked: Thing 0")
    present(page, pn532, tags[2], "Damaged: Thing 2")
    press(page, "Stop")
    see(page, "1 item to go")
    press(page, "The rest are missing", "They are missing")
    see(page, "Finished")
    go(page, "Tags")
    see(page, "Missing: 1. Damaged: 1.")
    expect(page.get_by_text("Every item has its tag")).to_have_count(0)
    assert Known(saved_by(page, "Save a copy of the backup", tmp_path)).listed == {
        "missed": [1],
        "damaged": [2],
    }

    press(page, "Mend: Thing 2")
    see(page, "Finished")
    go(page, "Tags")
    pn532.remove()
    press(page, "Replace: Thing 1", "Replace the tag")
    present(page, pn532, new := new_tag(CHIP, serial=9), "Written, with its counts: Thing 1")
    see(page, "Finished")
    assert (counts(new)[:2], counts(tags[2])[:2]) == ((1, 2), (2, 2))
    go(page, "Tags")
    see(page, "No tag needs attention")


def test_a_check_shows_that_a_tag_which_only_phones_touch_is_in_use(open_console, tmp_path, pn532):
    [tag] = equipped(folder := tmp_path / "venue", count=1, visitors=0)
    for _ in range(40):
        touch(tag).read(0, 16)
    page = open_console(folder, pn532.path, "Tags")
    press(page, "Check the tags")
    present(page, pn532, tag, "Checked: Thing 0")
    see(page, "Phones have touched it up to 40 times.")


def test_a_rekey_locks_out_an_old_pack_and_not_a_new_one(open_console, tmp_path, pn532):
    tags = equipped(folder := tmp_path / "venue")
    page = open_console(folder, pn532.path, "Devices")
    join(tmp_path / "stolen", pack := saved_by(page, "Make a pack", tmp_path))
    assert bytes(folder) not in pack.read_bytes()
    assert all(walk(tmp_path / "stolen", tags))
    press(page, "Change the passwords", "Change the passwords")
    present(page, pn532, tags[0], "Password changed: Thing 0")
    pn532.remove()
    press(page, "Stop")
    see(page, "2 items to go")
    go(page, "Overview")
    see(page, "A change of passwords is unfinished")
    go(page, "Devices")
    see(page, "A change of passwords is unfinished")
    expect(page.get_by_role("button", name="Save it again")).to_have_count(0)
    press(page, "Go on changing passwords")
    for number in (1, 2):
        present(page, pn532, tags[number], f"Password changed: Thing {number}")
    see(page, "Finished")
    go(page, "Devices")
    join(tmp_path / "kept", saved_by(page, "Make a pack", tmp_path))
    assert (walk(tmp_path / "stolen", tags), walk(tmp_path / "kept", tags)) == ([False] * 3, [True] * 3)


def test_starting_a_rekey_over_locks_out_a_pack_that_was_made_during_it(open_console, tmp_path, pn532):
    tags = equipped(folder := tmp_path / "venue", count=2)
    page = open_console(folder, pn532.path, "Devices")
    press(page, "Change the passwords", "Change the passwords")
    present(page, pn532, tags[0], "Password changed: Thing 0")
    pn532.remove()
    press(page, "Stop")
    see(page, "1 item to go")
    go(page, "Devices")
    join(tmp_path / "stolen", saved_by(page, "Make a pack", tmp_path))
    assert all(walk(tmp_path / "stolen", tags))
    press(page, "Start over", "Start over")
    for number, tag in enumerate(tags):
        present(page, pn532, tag, f"Password changed: Thing {number}")
    see(page, "Finished")
    assert (walk(tmp_path / "stolen", tags), walk(folder, tags)) == ([False] * 2, [True] * 2)


def test_a_missing_reader_is_named_and_then_makes_a_staff_tag(open_console, folder, pn532):
    page = open_console(folder, pn532.path, "Devices")
    pn532.unplug()
    press(page, "Make a staff tag")
    page.get_by_role("button", name="Check the reader").wait_for()
    assert "`" not in page.locator(".notice.bad").inner_text()
    pn532.plug_in()
    press(page, "Try again")
    present(page, pn532, tag := new_tag(CHIP), "Written")
    assert tag.user_area().startswith(staff_tag_frame(CHIP))


def test_a_fault_of_the_reader_is_named_without_the_installers_commands(
    open_console, folder, pn532, monkeypatch
):
    cure = Message("", Remedy(Step.SET_UP_COMPUTER, "free it", "run `sudo modprobe -r pn533`"))
    monkeypatch.setattr(
        "tools.console.tags.diagnose", lambda: Diagnosis(problems=[ReaderProblem("It is held.", cure)])
    )
    page = open_console(folder, pn532.path, "Tags")
    press(page, "Check the reader")
    page.get_by_text("What was found").click()
    see(page, "It is held. To free it, ask whoever installed tagtrail")


def test_one_tag_is_written_a_round_begun_again_and_a_rekey_cut_short(open_console, folder, pn532):
    page, tags = open_console(folder, pn532.path, "Tags"), [new_tag(CHIP, serial=n) for n in range(3)]
    for number in (2, 1):
        press(page, "Write one item's tag", f"Choose Thing {number}")
        present(page, pn532, tags[number], f"Written: Thing {number}")
        see(page, "Finished")
        pn532.remove()
        go(page, "Tags")
    press(page, "Check the tags")
    present(page, pn532, tags[1], "Checked: Thing 1")
    pn532.remove()
    press(page, "Start from the beginning")
    see(page, "0 of 2 done")
    press(page, "Stop", "The rest are missing", "They are missing")
    see(page, "2 tags missing")
    go(page, "Tags")
    press(page, "Check again: Thing 2")
    present(page, pn532, tags[2], "Checked: Thing 2")
    see(page, "Finished")
    assert Known(folder).listed == {"missed": [1]}

    go(page, "Devices")
    press(page, "Change the passwords", "Change the passwords")
    expect(page.locator(".outcome")).to_have_text("Password changed: Thing 2")
    press(page, "Stop")
    see(page, "Stopped")
    go(page, "Devices")
    press(page, "Finish anyway", "Finish anyway")
    see(page, "Finished")
    assert Venue.load(folder).generations == (1,)


def test_a_rehearsal_does_every_job_and_leaves_the_real_tags_alone(open_console, folder, pn532):
    page = open_console(folder, pn532.path, "Tags")
    press(page, "Switch to a rehearsal")
    see(page, "Rehearsal.")
    press(page, "Write tags", "Hold an emulated tag to the reader")
    expect(page.locator(".outcome")).to_have_text("Written: Thing 0")
    expect(page.locator(".name")).to_have_text("Thing 1")
    press(page, "Do all the rest")
    see(page, "Written: 3.")
    for screen, buttons, tally in (
        ("Tags", ["Check the tags"], "Checked: 3."),
        ("Tags", ["Replace a tag", "Choose Thing 1", "Replace the tag"], "Written, with its counts: 1."),
        ("Devices", ["Change the passwords"] * 2, "Password changed: 3."),
    ):
        go(page, screen)
        press(page, *buttons)
        see(page, tally)
    assert Venue.load(folder).generations == (1,)
    go(page, "Tags")
    see(page, "Every item has its tag")
    press(page, "Switch to real tags")
    see(page, "3 items have no tag yet")


def test_asking_for_all_the_rest_while_a_rehearsal_writes_a_tag_is_obeyed(start_console, folder, monkeypatch):
    console = start_console(folder)

    def flash_and_ask_for_the_rest(*arguments):
        console.call("tags/touch", {"all_the_rest": True})
        return flash(*arguments)

    monkeypatch.setattr("tools.console.rounds.flash", flash_and_ask_for_the_rest)
    console.call("tags/start", {"job": "write"})
    console.call("tags/touch", {})
    task = console.ended("tags")
    assert (task["outcomes"], task["left"]) == ({"flashed": 3}, 0)
