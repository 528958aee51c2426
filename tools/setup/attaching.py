"""Puts the name of a file in the media folder in place of each path that staff gave."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from reader.core.catalogue import Catalogue, Content, Item
from tagformat.messages import Message, Remedy, Step
from tagformat.text import printable
from tools.setup.media import Kind, MediaImport, Progress, Source
from tools.setup.sources import MissingFileError, SourceFolders, UnusableFileError, file_name
from tools.tables.item_cells import AUDIO_SUFFIX, PICTURE_SUFFIX

_CONTENT_FILES = {Kind.PICTURE: PICTURE_SUFFIX, Kind.AUDIO: AUDIO_SUFFIX}
GIVE_FILES = Remedy(Step.GIVE_MEDIA, "use what was not found")


class FileProblem(NamedTuple):
    kind: Kind
    file: str
    cause: str
    items: list[str]
    missing: bool = False
    """The file was not given."""
    kept: bool = False
    """It was not given, but its items keep the file that they have, so nothing is wrong."""

    @property
    def message(self) -> Message:
        others = f" and {len(self.items) - 1:,} more" if len(self.items) > 1 else ""
        of = f" of item {self.items[0]}{others}" if self.items else ""
        return Message(f"The {self.kind} '{printable(self.file[:200])}'{of} {self.cause}.")

    def __str__(self) -> str:
        return self.message


class Attacher:
    """Gathers what went wrong, and what was used, over one preview."""

    def __init__(self, media: MediaImport, progress: Progress) -> None:
        self._media, self._progress = media, progress
        self.problems: list[FileProblem] = []
        self.notes: list[Message] = []
        self.used: set[Path] = set()

    def to_items(self, listed: Catalogue, earlier: Mapping[str, Item], folders: SourceFolders) -> Catalogue:
        """An item whose file can't be used keeps the one that it had `earlier`."""
        contents = (content for number in listed.active for content in listed.items[number].all_content)
        wanted = dict.fromkeys(
            (kind, cell) for one in contents for kind in _CONTENT_FILES if (cell := getattr(one, kind))
        )
        if not wanted:
            return listed
        paths = {
            (kind, cell): path
            for kind, suffixes in _CONTENT_FILES.items()
            for cell, path in folders.find_all((cell for of, cell in wanted if of is kind), suffixes).items()
        }
        sources = {one: Source(one[0], path) for one in wanted if isinstance(path := paths[one], Path)}
        names = self._media.add_all(sources.values(), self._progress)
        self.used.update(source.path for source in names)
        found = {one: names[sources[one]] if one in sources else paths[one] for one in wanted}
        failed = defaultdict[tuple[Kind, str, bool], dict[str, None]](dict)
        not_replaced = set[str]()

        def attached(item: Item, content: Content, before: Content) -> Content:
            content = content._replace(picture_from=file_name(content.picture))
            for kind in _CONTENT_FILES:
                if cell := getattr(content, kind):
                    if isinstance(name := found[kind, cell], UnusableFileError):
                        is_missing, name = isinstance(name, MissingFileError), getattr(before, kind)
                        name = name if name and self._media.path(name) else ""
                        is_another = kind is Kind.PICTURE and _names_another_picture(content, before)
                        if name and is_another:
                            content = content._replace(picture_from=before.picture_from)
                            not_replaced.add(item.id)
                        failed[kind, cell, is_missing and bool(name) and not is_another][item.id] = None
                    content = content._replace(**{kind.value: name})  # type: ignore[arg-type]
            return content

        items = list(listed.items)
        for number in listed.active:
            was = earlier.get(items[number].id)
            items[number] = item = _with_each_content(items[number], was, attached)
            if item.id in not_replaced:
                items[number] = _with_each_content(item, was, _with_earlier_credit)
        for (kind, cell, kept), ids in failed.items():
            error = found[kind, cell]
            self.problems.append(
                FileProblem(kind, cell, str(error), [*ids], isinstance(error, MissingFileError), kept)
            )
        return listed.with_items(items)

    def plans(self, old: Mapping[str, str], given: Mapping[str, Path | None]) -> dict[str, str]:
        new = {floor: path and (self.one(Kind.PLAN, path) or old.get(floor)) for floor, path in given.items()}
        return {floor: name for floor, name in {**old, **new}.items() if name}

    def one(self, kind: Kind, path: Path) -> str:
        """The name of a plan or a logo, or "" if it can't be used. `plans.pdf#2` is a second page."""
        from tools.setup.drawings import page_count

        file, _, page = path.name.rpartition("#")
        has_page = bool(file) and page.isdecimal() and not path.is_file()
        source = Source(kind, path.with_name(file), int(page)) if has_page else Source(kind, path)
        name: str | UnusableFileError = MissingFileError("was not found")
        if source.path.is_file():
            self.used.add(source.path)
            name = self._media.add_all([source], lambda done, total: None)[source]
        if isinstance(name, UnusableFileError):
            self.problems.append(FileProblem(kind, path.name, str(name), []))
            return ""
        if not has_page and (pages := page_count(path)) > 1:
            self.notes.append(
                Message(
                    f"{path.name} has {pages:,} pages, and the first is used as the {kind}.",
                    Remedy(Step.CHOOSE_PAGE, "use another", path.name),
                )
            )
        return name


def _names_another_picture(content: Content, before: Content) -> bool:
    return before.picture_from not in ("", content.picture_from)


def _with_earlier_credit(item: Item, content: Content, before: Content) -> Content:
    """A picture that stays must not get the credit of the one that was to replace it."""
    is_replaced = content.picture not in ("", before.picture)
    return content if is_replaced else content._replace(credit=before.credit, alt=before.alt)


def _with_each_content(
    item: Item, earlier: Item | None, change: Callable[[Item, Content, Content], Content]
) -> Item:
    """`change` is also given the earlier item's content in the same language, and for the same tour."""

    def changed(contents: tuple[Content, ...], before: tuple[Content, ...]) -> tuple[Content, ...]:
        by_language = {content.language: content for content in before}
        return tuple(
            change(item, content, by_language.get(content.language, Content())) for content in contents
        )

    on_tours = {stop.tour: stop.content for stop in earlier.tours} if earlier else {}
    stops = tuple(
        stop._replace(content=changed(stop.content, on_tours.get(stop.tour, ()))) for stop in item.tours
    )
    return item._replace(content=changed(item.content, earlier.content if earlier else ()), tours=stops)
