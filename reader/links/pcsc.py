"""Opening and polling PC/SC readers, through pyscard."""

from contextlib import suppress
from typing import Any

from reader.links.link import Link
from reader.links.pcsc_links import ACR122_POLL_BY_ITSELF, TransparentLink, link_to, read_uid
from reader.links.tag import ReaderError, TagLostError, reader_failed, tag_left
from tagformat.messages import Remedy, Step

try:
    from smartcard import scard
except ImportError as error:
    raise ReaderError(
        "PC/SC readers need pyscard.",
        Remedy(Step.SET_UP_COMPUTER, argument="in the source folder, run `pip install '.[pcsc]'`"),
    ) from error

_PROTOCOLS = scard.SCARD_PROTOCOL_T0 | scard.SCARD_PROTOCOL_T1
_ACS_ESCAPE = 3500
_READER_FAULTS = (
    scard.SCARD_E_NO_SERVICE,
    scard.SCARD_E_SERVICE_STOPPED,
    scard.SCARD_E_NO_READERS_AVAILABLE,
    scard.SCARD_E_UNKNOWN_READER,
    scard.SCARD_E_READER_UNAVAILABLE,
    scard.SCARD_E_INVALID_HANDLE,
    scard.SCARD_F_COMM_ERROR,
)


def tag_types_of(reader_name: str) -> tuple[int, ...]:
    """What a reader may be able to talk to. One that we don't know is taken to support all three."""
    return (2, 4) if "ACR122" in reader_name or "ACR1252" in reader_name else (2, 4, 5)


def _check(result: int) -> None:
    if result == scard.SCARD_E_SHARING_VIOLATION:
        raise ReaderError("Another program has claimed the tag on the PC/SC reader. Close that program.")
    if result in _READER_FAULTS:
        raise reader_failed(scard.SCardGetErrorMessage(result).rstrip("."))
    if result != scard.SCARD_S_SUCCESS:
        raise tag_left()


class _Card:
    def __init__(self, context: Any, reader_name: str) -> None:
        result, self._handle, self._protocol = scard.SCardConnect(
            context, reader_name, scard.SCARD_SHARE_SHARED, _PROTOCOLS
        )
        _check(result)

    def hold(self) -> None:
        """Keep other programs from slipping commands in between ours."""
        _check(scard.SCardBeginTransaction(self._handle))

    def transmit(self, apdu: bytes) -> bytes:
        result, reply = scard.SCardTransmit(self._handle, self._protocol, list(apdu))
        _check(result)
        return bytes(reply)

    def power_cycle(self) -> None:
        result, self._protocol = scard.SCardReconnect(
            self._handle, scard.SCARD_SHARE_SHARED, _PROTOCOLS, scard.SCARD_UNPOWER_CARD
        )
        _check(result)

    def release(self, *, reset: bool) -> None:
        scard.SCardDisconnect(self._handle, scard.SCARD_RESET_CARD if reset else scard.SCARD_LEAVE_CARD)


class PcscDriver:
    """Watches every reader whose name contains `wanted`. Cards in contact slots are left alone."""

    def __init__(self, wanted: str = "") -> None:
        self._wanted = wanted
        self._card: _Card | None = None
        self._link: Link | None = None
        self._seen = ("", b"", b"")
        result, self._context = scard.SCardEstablishContext(scard.SCARD_SCOPE_USER)
        if result != scard.SCARD_S_SUCCESS:
            raise ReaderError(
                "The PC/SC service is not running.",
                Remedy(Step.SET_UP_COMPUTER, argument="on Linux, install and start pcscd"),
            )
        try:
            self.reader_names = self._list_readers()
        except ReaderError:
            self.close()
            raise
        self.name = ", ".join(self.reader_names)
        self.tag_types = max(map(tag_types_of, self.reader_names), key=len)
        for name in self.reader_names:
            if "ACR122" in name:
                self._restore_polling(name)

    def _restore_polling(self, reader_name: str) -> None:
        """A program built on nfcpy may have turned it off. Not every system passes such a command on."""
        result, handle, _ = scard.SCardConnect(self._context, reader_name, scard.SCARD_SHARE_DIRECT, 0)
        if result == scard.SCARD_S_SUCCESS:
            scard.SCardControl(handle, scard.SCARD_CTL_CODE(_ACS_ESCAPE), list(ACR122_POLL_BY_ITSELF))
            scard.SCardDisconnect(handle, scard.SCARD_LEAVE_CARD)

    def _list_readers(self) -> list[str]:
        result, names = scard.SCardListReaders(self._context, [])
        if result not in (scard.SCARD_S_SUCCESS, scard.SCARD_E_NO_READERS_AVAILABLE):
            raise reader_failed(scard.SCardGetErrorMessage(result).rstrip("."))
        names = [name for name in names or () if "SAM" not in name.split()]
        if not names:
            raise ReaderError("PC/SC sees no reader. Plug one in.")
        matching = [name for name in names if self._wanted.casefold() in name.casefold()]
        if not matching:
            raise ReaderError(f"No PC/SC reader is called {self._wanted!r}. There are: {', '.join(names)}.")
        return matching

    def poll(self) -> bytes | None:
        self._release()
        unaware = [(name, scard.SCARD_STATE_UNAWARE) for name in self._list_readers()]
        with suppress(TagLostError):
            result, states = scard.SCardGetStatusChange(self._context, 0, unaware)
            _check(result)
            for name, state, atr in states:
                # PC/SC part 3 gives every contactless card an ATR that starts 3B 8n 80 01.
                if state & scard.SCARD_STATE_PRESENT and atr[2:4] == [0x80, 0x01] and atr[1] >> 4 == 8:
                    self._card = _Card(self._context, name)
                    self._seen = name, bytes(atr), read_uid(self._card)
                    return self._seen[2]
        return None

    def connect(self) -> Link:
        if not self._card:
            raise tag_left()
        self._card.hold()
        self._link = link_to(self._card, *self._seen)
        return self._link

    def _release(self) -> None:
        if isinstance(self._link, TransparentLink):
            with suppress(TagLostError, ReaderError):
                self._link.close()
        if self._card:
            # The reset takes back the right to write that a password gave.
            self._card.release(reset=self._link is not None)
        self._card = self._link = None

    def close(self) -> None:
        self._release()
        scard.SCardReleaseContext(self._context)
