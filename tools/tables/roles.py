"""The columns of each kind of table, and the headings that people give them.

Headings match whatever their letter case, accents, spacing and punctuation: `Item_ID` is `item id`.
A new heading for the item goes into the last rank, so that a file which was read before keeps its ids.
"""

import re

from tools.tables.headers import Role
from tools.tables.options import NAMED_ROLES


def _words(text: str) -> list[str]:
    return text.split(", ")


def _joined(nouns: list[str], endings: list[str]) -> list[str]:
    return [f"{noun} {ending}" for noun in nouns for ending in endings]


def _extra(name: str, *ranks: str) -> Role:
    return Role(name, [[name], *map(_words, ranks)], extra=True)


WHEREABOUTS = _words(
    "current location, current location name, physical location, present location, display location, "
    "aktueller standort"
)
HOME_LOCATIONS = _words("home location, homeloc, permanent location, normal location")
STORAGE_LOCATIONS = _words("storage location, store location")
TEMPORARY_LOCATIONS = _words("temploc, temp location, temporary location")
# In a museum's records this is the kind of thing, such as "etching".
_OBJECT_NAMES = _words("object name, objname, simple name, objektbezeichnung, objectnaam")
LOST = _words("lost, item lost, lost status")
"""Headings of a status whose cells may be yes and no."""
_SPECIES = _words("scientific name, latin name, botanical name")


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
_SKUS, _EDITION_CODES = _words("sku, stock code"), _words("isbn, ean")
_ITEM_IDS = _joined(["item"], _ID)
_THING_IDS = _joined(_THINGS, _ID)
_VISITS = _words("visit, session, trip, basket, invoice, order, transaction, receipt")
_PEOPLE = _words(
    "user, customer, guest, patron, member, person, besucher, visiteur, visitante, kunde, client"
)

_LOAN_DATES = _words(
    "loan date, checkout date, issue date, date borrowed, date issued, date out, checked out"
)
_BORROWERS = _words("patron barcode, borrower barcode, reader barcode, user barcode, user primary identifier")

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
        _words("server timestamp, event timestamp, transaction time, order time, checkout time, loan time"),
    ],
    # Koha stamps a loan anew when it is renewed or returned.
    only_beside={"issue date": "timestamp"},
    is_time=True,
    in_series=True,
)
_DATE = Role(
    "date",
    [
        ["date"],
        _words("day, visit date, invoice date, order date, rating date, date taken, datum, fecha"),
        _LOAN_DATES + _words("transaction date, purchase date, sale date"),
    ],
    is_time=True,
)
# In a log, a bare `id` numbers the rows.
_LOGGED_ITEM = Role(
    "item",
    [
        _ITEM_IDS,
        ["item"],
        _THING_IDS,
        _CODES,
        _THINGS,
        _joined(["line item", "item", "variant", "product", "product variant", "copy"], ["sku", "barcode"]),
        _joined(["line item", "item", *_THINGS], ["name", "title"]),
        _words("title, page title, item description, items, products, stops, path"),
    ],
    required=True,
    in_series=True,
)
BASKET_HEADING = re.compile(
    "basket|cart|order|invoice|transaction|receipt|ticket|sale|loan|checkout|warenkorb|bestell|panier",
    re.IGNORECASE,
)
"""A heading of the visitor's column which says that each visit is a list of things bought or borrowed."""

CATALOGUE = (
    # `id` and `item` side by side are a row number and an id as often as they are an id and a name.
    Role(
        "item",
        [
            _ITEM_IDS,
            ["item", "id"],
            _joined(_THINGS, ["id"]),
            _THING_IDS,
            _SKUS,
            [code for code in _CODES if code not in _EDITION_CODES],
            _EDITION_CODES,  # Copies share these.
            _THINGS,
            _words("no, nr, number, nummer, ref, reference"),
            _words("handle, url handle, token"),
            _words("variant sku, item sku, product sku, item barcode, system id, record id, record number"),
            _words("isbn13, biblionumber, bib id"),
            _words(
                "pid, id number, id no, idno, objectnummer, registration number, museum number, "
                "inv no, inv nr, numero inventaire, numero d'inventaire"
            ),
            _words("unique id, occurrence id, irn, priref, uid, uuid, slug, chapter, waypoint"),
            _words("copy barcode, copy id"),
        ],
        required=True,
        only_beside={"url handle": "option1 name"},  # Shopify's products, whose SKUs are those of variants.
        full_beside="name",
        excused_by="parent",
    ),
    Role(
        "name",
        [
            ["name", "item name"],
            ["title", *_joined(["item", *_THINGS], ["title"])],
            _joined([thing for thing in _THINGS if thing != "object"], ["name"]),
            _words("label, display name, titel, bezeichnung, nom, titre, nombre, titulo, nome, titolo, naam"),
            _words("vernacular name, common name, place name, site name, post title, title/subtitle"),
            ["item", *_THINGS],
        ],
        last_resort=[_OBJECT_NAMES, _SPECIES, _words("description, item description")],
    ),
    Role(
        "cluster",
        [
            ["cluster", "cluster name", "cluster id"],
            # Places come before kinds, since visitors are told to walk there.
            _words("room, gallery, hall, zone, area, section, aisle, raum, saal, salle, sala, zaal"),
            _words("gallery number, gallery name, room number, room name"),
            WHEREABOUTS,
            _words("location, shelving location, standort"),
            [*HOME_LOCATIONS, "sublocation", "copy location", "shelf location"],
            _words("department, group, category, theme, genre, kategorie, gruppe, categorie, categoria"),
            _words("product category, product type, categories"),
        ],
    ),
    Role(
        "url",
        [
            ["url"],
            _words("link, uri, web link, web address, website, web page, hyperlink, item url, lien, enlace"),
            _words("link resource, item uri, permalink"),
        ],
    ),
    Role("lat", [_words("lat, latitude, breitengrad, latitud, decimal latitude")]),
    Role("lon", [_words("lon, lng, long, longitude, längengrad, longitud, decimal longitude")]),
    _extra(
        "description",
        "item description, object description, product description, long description, label text, story",
        "text, body, body html, short description, brief description, summary, abstract, beschreibung",
        "descripcion, descrizione, beschrijving, omschrijving, descrip, descr, desc, wall text, "
        "wall description, post content",
    ),
    _extra(
        "maker",
        "artist, artist name, artist display name, creator, author, primary author, made by",
        "artists, authors, manufacturer, brand, kunstler, autor, hersteller, auteur",
        "artiste, artista, autore, artist maker, maker artist, vendor, vervaardiger",
    )._replace(only_beside={"display name": "dated"}),  # TMS
    _extra(
        "date",
        "date made, object date, display date, date text, dated, production date, creation date, datierung",
        "year, publication year, year published, publication date, date issued, datum, jahr",
        "annee, fecha, anno, datering, dcterms created, dcterms issued, production date start",
    ),
    _extra(
        "picture",
        "image, photo, picture file, image file, photo file, primary image, bild, foto, imagen, immagine",
        "image src, image url, picture url, photo url, image path, product image url",
        "images, pictures, photos, image filename, image name, image link, featured image, afbeelding",
        "image large, image web, image small, cover, cover image, reproduction reference",
        "thumbnail, thumbnail url, image thumb",
    ),
    _extra(
        "credit",
        "picture credit, image credit, photo credit, bildnachweis, credit photo, credito fotografico",
        "picture copyright, image copyright, photo copyright, thumbnail copyright, image rights",
        "copyright, copyright notice, copyright line, rights and reproduction, urheberrecht",
        "rights, rights holder, credits",
        "credit line",
    )._replace(sparse=True),
    _extra(
        "alt",
        "alt text, alternative text, image alt, image alt text, picture alt, alternativtext",
        "image description, picture description, visual description, bildbeschreibung",
    ),
    _extra(
        "keywords",
        "subject, subjects, keyword, subject headings, schlagworte, schlagworter, mots cles, "
        "sujet, materia, soggetto, onderwerp",
        "tags, topic, topics, themes, theme",
    )._replace(sparse=True),
    _extra(
        "kind",
        ", ".join(_OBJECT_NAMES),
        "object type, work type, classification, product type, item type, gattung",
        ", ".join(_SPECIES),
        "type, genre, category, categories, product category",
    ),
    _extra("period", "era, epoche, epoque, epoca, periode, periodo", "dynasty, movement, century"),
    _extra("audio", "audio file, audio guide, audio url, sound, recording, narration"),
    _extra(
        "transcript",
        "audio transcript, audio text, transcription, transkript, trascrizione",
        "object transcript",
    ),
    _extra(
        "floor", "floor no, floor number, storey, etage, stockwerk, geschoss, planta, piso, piano", "level"
    ),
    _extra("x", "plan x, map x, x position"),
    _extra("y", "plan y, map y, y position"),
    _extra(
        "route",
        "route order, route position, route stop, route no, route number, place on route, place on the route",
        "tour order, tour stop, walking order, visit order, stop order, rundgang, parcours",
        "recorrido, percorso",
    ),
    _extra(
        "closed",
        "is closed, closed for now, temporarily closed, off view, out of stock, sold out, geschlossen",
    ),
    _extra("on-view", "is on view, on display, on show, currently on view, ausgestellt"),
    _extra(
        "stock",
        "stock level, stock quantity, stock qty, quantity in stock, quantity on hand, on hand, lagerbestand",
        "variant inventory qty, inventory quantity, inventory qty, current quantity",
        "in stock, stock status",
    )._replace(only_beside={"in stock": "backorders allowed"}),  # WooCommerce, which need not count it.
    _extra(
        "tracked",
        "variant inventory tracker, inventory tracker, track inventory, track quantity, track stock, "
        "manage stock, stock tracking, inventory tracking",
    ),
    _extra(
        "hidden",
        "is hidden, draft, is draft, private, is private, embargoed",
        "archived, is archived, suppressed",
        "withdrawn, withdrawn status",
    ),
    _extra(
        "published",
        "is published, publish, published on online store, publish to web, public, "
        "is public, veroffentlicht, publie",
        "public access, publish on web, web include",
        "visible, is visible, visibility, active, is active, enabled",
    ),
    _extra(
        "status",
        "product status, post status, publication status, display status, item status, object status, "
        "statut, estado, stato",
        "visibility, visibility in catalog, catalog visibility",
        ", ".join(LOST),
    ),
    Role(
        "location",
        [
            WHEREABOUTS,
            _words("location, standort, localisation, ubicacion, ubicazione"),
            [*HOME_LOCATIONS, *STORAGE_LOCATIONS],
        ],
        extra=True,
        shares=True,
    ),
    _extra("promoted", "promote, staff pick, staff choice", "featured, is featured, highlight, is highlight"),
    _extra(
        "work",
        "work id, copy of",
        "biblionumber, bib id, title id, handle, url handle, parent sku",
        "isbn",
        "isbn13",
    ),
    _extra("parent", "parent id, parent item, parent object id, parent identifier"),
    _extra("former-id", "former item, former item id, old id, old item id, previous id, previous item id"),
)
SKU = Role("sku", [["sku"]], extra=True, shares=True)
"""A shop's variant may name its parent by this, although items go by another id. It is not kept."""
NAMED = tuple(Role(name, [], extra=True, shares=name == "detail") for name in NAMED_ROLES)
"""The further roles of a catalogue, which no fixed heading has."""

VISITS = (
    Role(
        "visitor",
        [
            ["visitor", *_joined(["visitor"], _ID)],
            _VISITS + _joined(_VISITS, _ID) + ["user session"],
            _PEOPLE + _joined(_PEOPLE, _ID),
            _joined(["id"], ["visitor", *_VISITS]) + _joined(["cart", "sale", "ticket"], ["", *_ID]),
            _joined(["id"], _PEOPLE) + _joined(["borrower", "reader", "card"], ["", *_ID]),
            ["order name", *_BORROWERS],
        ],
        required=True,
        # Shopify's orders, whose Name is the order's number, and Matomo, whose visitors span many visits.
        only_beside={"name": "lineitem name", "id visit": "id site", "order id": "order number"},
    ),
    _LOGGED_ITEM,
    _TIME,
    _DATE,
)
_CUSTOMERS = [*_PEOPLE, *_words("borrower, reader, student, pupil, account, leser, lecteur, emprunteur")]
PERSON = Role(
    "person",
    [
        _joined(_CUSTOMERS, _ID)
        + _joined(["id"], _CUSTOMERS)
        + _words("kundennummer, lesernummer, benutzernummer, ausweisnummer"),
        _joined(["library card", "loyalty card", "member card"], ["", *_ID]) + _joined(["card"], _ID),
        _BORROWERS,
        _words("email, customer email, billing email, email address"),
        # A till's "User" is the cashier.
        [word for word in _CUSTOMERS if word != "user"]
        + _joined(["customer", "borrower", "billing"], ["name"]),
    ],
    extra=True,
)
"""Whose visit it was, in a log that also has a column for the visit, such as the order's number."""

RATINGS = (
    Role(
        "user",
        [["user", *_joined(["user"], _ID)], ["visitor", *_PEOPLE, *_joined(["visitor", *_PEOPLE], _ID)]],
        required=True,
    ),
    _LOGGED_ITEM._replace(in_series=False),
    Role("rating", [["rating"], _words("score, stars, rate, grade, vote, value, bewertung")], required=True),
    _TIME._replace(in_series=False),
    _DATE,
)

FILMS = (
    Role("item", [_ITEM_IDS + _THING_IDS, ["item", "id"]], required=True),
    Role("title", [["title"], ["name"]]),
    Role("genres", [["genres"], ["genre"]]),
)
