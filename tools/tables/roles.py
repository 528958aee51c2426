"""The columns of each kind of table, and the headings that people give them.

Headings match whatever their letter case, accents, spacing and punctuation: `Item_ID` is `item id`.
"""

from tools.tables.headers import Role


def _words(text: str) -> list[str]:
    return text.split(", ")


def _joined(nouns: list[str], endings: list[str]) -> list[str]:
    return [f"{noun} {ending}" for noun in nouns for ending in endings]


_ID = _words("id, no, nr, num, number, code, key, ref, identifier")
_THINGS = _words(
    "object, exhibit, artwork, product, article, book, movie, film, poi, attraction, stop, "
    "artikel, objekt, objet, produit, objeto, producto, articulo, oggetto"
)
_CODES = _words(
    "code, sku, stock code, barcode, isbn, ean, identifier, accession, accession no, accession number, "
    "inventory no, inventory number, catalogue no, catalogue number, catalog no, catalog number, "
    "artikelnummer, inventarnummer, codigo, codice"
)
_ITEM_IDS = _joined(["item"], _ID)
_THING_IDS = _joined(_THINGS, _ID)
_VISITS = _words("visit, session, trip, basket, invoice, order, transaction, receipt")
_PEOPLE = _words(
    "user, customer, guest, patron, member, person, besucher, visiteur, visitante, kunde, client"
)

_TIME = Role(
    "time",
    [
        _words("time, timestamp, time stamp, datetime, date time, date and time"),
        _words(
            "unix time, unix timestamp, epoch, ts, when, time utc, timestamp utc, timestamp ms, time ms, "
            "visit time, tap time, scan time, event time, start time, time of day, visited at, tapped at, "
            "scanned at, created at, rated at, zeit, uhrzeit, zeitstempel, zeitpunkt, heure, horodatage, "
            "hora, ora, tijd"
        ),
    ],
    is_time=True,
)
_DATE = Role(
    "date",
    [["date"], _words("day, visit date, invoice date, order date, rating date, date taken, datum, fecha")],
    is_time=True,
)
# In a log, a bare `id` numbers the rows.
_LOGGED_ITEM = Role("item", [_ITEM_IDS, ["item"], _THING_IDS, _CODES, _THINGS], required=True)

CATALOGUE = (
    # `id` and `item` side by side are a row number and an id as often as they are an id and a name.
    Role(
        "item",
        [
            _ITEM_IDS,
            ["item", "id"],
            _THING_IDS,
            _CODES,
            _THINGS,
            _words("no, nr, number, nummer, ref, reference"),
        ],
        required=True,
    ),
    Role(
        "name",
        [
            ["name", "item name"],
            ["title", *_joined(["item", *_THINGS], ["title"]), *_joined(_THINGS, ["name"])],
            _words("label, display name, titel, bezeichnung, nom, titre, nombre, titulo, nome, titolo, naam"),
            ["item", *_THINGS],
            _words("description, item description"),
        ],
    ),
    Role(
        "cluster",
        [
            ["cluster", "cluster name", "cluster id"],
            _words(
                "room, gallery, hall, zone, area, section, aisle, department, group, category, theme, genre, "
                "raum, saal, kategorie, gruppe, salle, categorie, sala, categoria"
            ),
        ],
    ),
    Role(
        "url",
        [
            ["url"],
            _words("link, uri, web link, web address, website, web page, hyperlink, item url, lien, enlace"),
        ],
    ),
    Role("lat", [_words("lat, latitude, breitengrad, latitud")]),
    Role("lon", [_words("lon, lng, long, longitude, längengrad, longitud")]),
)

VISITS = (
    Role(
        "visitor",
        [["visitor", *_joined(["visitor"], _ID)], _VISITS + _PEOPLE + _joined(_VISITS + _PEOPLE, _ID)],
        required=True,
    ),
    _LOGGED_ITEM,
    _TIME,
    _DATE,
)

RATINGS = (
    Role(
        "user",
        [["user", *_joined(["user"], _ID)], ["visitor", *_PEOPLE, *_joined(["visitor", *_PEOPLE], _ID)]],
        required=True,
    ),
    _LOGGED_ITEM,
    Role("rating", [["rating"], _words("score, stars, rate, grade, vote, value, bewertung")], required=True),
    _TIME,
    _DATE,
)

FILMS = (
    Role("item", [_ITEM_IDS + _THING_IDS, ["item", "id"]], required=True),
    Role("title", [["title"], ["name"]]),
    Role("genres", [["genres"], ["genre"]]),
)
