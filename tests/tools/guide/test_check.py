"""`check`, against hosts on loopback that have the faults of real ones."""

import wave
from dataclasses import replace

import pytest

from reader.venue import Venue
from tests.support.cli import run
from tests.support.guide import Host, hosting
from tools.guide import check as check_module
from tools.guide.faults import CAP_BYTES

NOT_FOUND = 404, {"Content-Type": "text/html"}, b"<h1>Not found</h1>"


def change(folder, **settings):
    venue = Venue.load(folder)
    replace(venue, settings=venue.settings._replace(**settings)).save(folder)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def host(venue, folder, out):
    with hosting(Host(lambda path: (out / path).read_bytes() if (out / path).is_file() else None)) as host:
        change(folder, guide=host.url)
        run("guide", folder, "--out", out)
        yield host


def with_fault(host, fault):
    """`fault` is given the path and the right answer."""
    host.respond = lambda path, asked: fault(path, *Host.respond(host, path, asked))


def faults(folder):
    return run("check", folder, "--json", code=1)["faults"]


@pytest.mark.parametrize("compared", [10**8, 0])
def test_a_guide_that_is_there_and_whole(host, folder, out, monkeypatch, compared):
    monkeypatch.setattr(check_module, "_MOST_COMPARED_BYTES", compared)
    assert run("check", folder) == f"This edition of the guide is at {host.url}, and is whole.\n"
    assert set(host.log) >= {path.relative_to(out).as_posix() for path in out.glob("*/*")}
    (out / "media" / "loom.webp").write_bytes((out / "media" / "loom.webp").read_bytes()[:-1])
    said = run("check", folder, "--json", code=1)
    assert (said["published"], said["whole"]) == ("current", False)
    assert "cut short or changed media/loom.webp" in said["faults"][0]


def test_iis_refuses_pictures_of_a_kind_that_it_does_not_know(host, folder):
    with_fault(host, lambda path, *answer: NOT_FOUND if path.endswith(".webp") else answer)
    (fault,) = faults(folder)
    assert '<mimeMap fileExtension=".webp" mimeType="image/webp" />' in fault


def test_a_host_without_byte_ranges(host, folder):
    host.respond = lambda path, asked: Host.respond(host, path, {})
    (fault,) = faults(folder)
    assert "byte ranges" in fault
    assert "iPhone" in fault


def test_a_host_that_caps_a_file(host, folder, out):
    with wave.open(str(folder / "media" / "loom.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * CAP_BYTES)
    run("guide", folder, "--out", out)
    run("check", folder)
    (out / "media" / "loom.wav").unlink()
    (fault,) = faults(folder)
    assert "media/loom.wav, of more than 25 MiB" in fault


@pytest.mark.parametrize(
    ("ending", "answer", "said"),
    [
        ("mask.webp", lambda *_: NOT_FOUND, "lacks media/mask.webp. Upload"),
        ("mask.webp", lambda *_: (200, *NOT_FOUND[1:]), "lacks media/mask.webp. Upload"),
        ("mask.webp", lambda *_: (503, {}, b""), "busy or failed"),
        (".css", lambda status, headers, body: (status, headers, body.swapcase()), "cut short or changed"),
        (".js", lambda status, _, body: (status, {"Content-Type": "text/plain"}, body), "text/javascript"),
        ("edition.json", lambda *_: NOT_FOUND, "application/json"),
        ("index.html", lambda status, headers, body: (status, headers, body[:-20]), "not both whole"),
        ("index.html", lambda *_: (403, {}, b""), "status 403"),
        ("index.html", lambda *_: (200, *NOT_FOUND[1:]), "not this venue's guide"),
        ("index.html", lambda *_: (302, {"Location": "index.html"}, b""), "status 302"),
        ("index.html", lambda s, h, b: (s, h | {"Set-Cookie": "id=1"}, b), "sets a cookie"),
        (
            "index.html",
            lambda s, h, b: (s, h | {"Content-Security-Policy": "default-src 'self'"}, b),
            "data:",
        ),
    ],
)
def test_each_fault_is_named_once(host, folder, ending, answer, said):
    with_fault(host, lambda path, *right: answer(*right) if path.endswith(ending) else right)
    (fault,) = faults(folder)
    assert said in fault


def test_an_older_edition_is_told_from_this_one_and_still_checked(host, folder, out):
    change(folder, title="City Museum")
    said = run("check", folder, "--json", code=1)
    assert (said["published"], said["whole"]) == ("outdated", True)
    (out / "media" / "mask.webp").unlink()
    assert "Another edition of the guide" in (said := run("check", folder, code=1))
    assert "lacks media/mask.webp" in said
    run("guide", folder, "--out", out)
    run("check", folder)


def test_an_upload_that_leaves_withdrawn_files_behind(host, folder, out):
    picture = (out / "media" / "mask.webp").read_bytes()
    run("update", folder, "--close", "M2")
    run("guide", folder, "--out", out)
    run("check", folder)
    (out / "media" / "mask.webp").write_bytes(picture)
    (fault,) = faults(folder)
    assert "no longer in the guide: media/mask.webp" in fault


def test_an_upload_that_leaves_withdrawn_texts_behind(host, folder, out):
    texts = {path: path.read_bytes() for path in out.glob("data/*.json")}
    run("update", folder, "--close", "M2")
    run("guide", folder, "--out", out)
    for path, text in texts.items():
        path.write_bytes(text)
    (fault,) = faults(folder)
    assert "no longer in the guide: data/" in fault


def test_a_guide_that_has_moved_is_checked_at_its_new_address(host, folder):
    with hosting(Host(host.read)) as new:
        host.respond = lambda path, asked: (301, {"Location": new.url}, b"")
        said = run("check", folder, "--json")
        assert new.url in said["notes"][0]
        assert "worker.js" in new.log


def test_a_host_that_breaks_off_is_not_said_to_lack_files(host, folder):
    def break_off(path, *answer):
        if path.startswith("media/"):
            raise ConnectionAbortedError
        return answer

    with_fault(host, break_off)
    assert "could not all be checked" in run("check", folder, code=1)


def test_no_host_and_no_address(host, folder):
    host.is_up = False
    assert "does not answer" in faults(folder)[0]
    change(folder, guide="")
    assert "--guide URL" in run("check", folder, fails=True)


def test_lists_that_rest_on_older_counts_are_told_from_older_texts(host, folder, tmp_path):
    (tmp_path / "log.csv").write_text("visitor,item\n" + "".join(f"{n},L1\n{n},K9\n" for n in range(40)))
    run("learn", folder, tmp_path / "log.csv")
    said = run("check", folder, "--json", code=1)
    assert (said["published"], said["whole"]) == ("other-lists", True)


def test_withdrawn_files_are_found_after_the_venues_folder_has_lost_them(host, folder, out):
    picture = (out / "media" / "mask.webp").read_bytes()
    run("update", folder, "--close", "M2")
    (folder / "media" / "mask.webp").unlink()
    run("guide", folder, "--out", out)
    run("guide", folder, "--out", out)
    (out / "media" / "mask.webp").write_bytes(picture)
    (fault,) = faults(folder)
    assert "media/mask.webp" in fault
    assert not any(b"mask.webp" in path.read_bytes() for path in out.rglob("*.*"))
