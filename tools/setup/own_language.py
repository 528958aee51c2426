"""Keeps the venue's own language from being lost among its translations."""

from reader.core.catalogue import Catalogue, Item
from tagformat.messages import Message, Remedy, Step
from tagformat.text import counted


def in_own_language(catalogue: Catalogue, language: str) -> Catalogue:
    """Where an item's main name is only one of its translations, it becomes the one in this language."""
    codes = (language, language.partition("-")[0])

    def renamed(item: Item) -> Item:
        names = {content.language: content.name for content in item.content if content.name}
        own = next((names[code] for code in codes if code in names), item.name)
        return item._replace(name=own) if own != item.name and item.name in names.values() else item

    items = list(map(renamed, catalogue.items))
    return catalogue if items == catalogue.items else catalogue.with_items(items)


def hidden_texts_note(catalogue: Catalogue, language: str) -> Message | None:
    """Columns that name no language are the venue's own, so columns that name that language hide them."""
    codes, hidden = (language, language.partition("-")[0]), []
    for item in (catalogue.items[number] for number in catalogue.active):
        if named := next((content for content in item.content if content.language in codes), None):
            plain = next((content.description for content in item.content if not content.language), "")
            pairs = ((item.name, named.name), (plain, named.description))
            hidden += [text for text, other in pairs if text and other and text != other][:1]
    if not hidden:
        return None
    return Message(
        f"The venue's language is {language!r}, and some columns are marked so. Those that name no language "
        f"must then be in another, and visitors would not see them: {counted(len(hidden), 'item')}, "
        f"such as {hidden[0][:60]!r}.",
        Remedy(Step.SET_LANGUAGE, "say which language they are in"),
    )
