"""Type 2 and Type 4 tags through nfcpy's own tag classes, on any nfcpy driver.

The classes are built directly. `nfc.tag.activate` would first probe for other NXP chips, which
silences an NTAG and costs a second activation. nfcpy's drivers let the errors of pyserial, termios
and libusb through when a reader is unplugged, so any other exception counts as a reader fault.
"""

from typing import Any

import nfc.clf
from nfc.tag import TagCommandError
from nfc.tag.tt2 import Type2Tag
from nfc.tag.tt4 import Type4ATag

from reader.links.link import TIMEOUT_S
from reader.links.tag import UnsupportedTagError, reader_failed, tag_left
from tagformat.messages import Remedy, Step

_ISO_DEP = 0x20


def sense(frontend: Any, uid: bytes | None = None) -> Any:
    """Cycle the field and select a Type A tag, or the one with this UID. None if there is none."""
    wanted = nfc.clf.RemoteTarget("106A")
    if uid:
        wanted.sel_req = bytearray(uid)
    try:
        return frontend.sense(wanted)
    except Exception as error:
        raise reader_failed(error) from error


def reselect(frontend: Any, uid: bytes) -> Any:
    target = sense(frontend, uid)
    if target is None or target.sdd_res != uid:
        raise tag_left()
    return target


class NfcpyLink:
    def __init__(self, frontend: Any, target: Any) -> None:
        self.uid = bytes(target.sdd_res or b"")
        sak = target.sel_res[0] if target.sel_res else None
        if sak is None or (sak and not sak & _ISO_DEP):
            raise UnsupportedTagError(
                f"Tag {self.uid.hex().upper()} is neither Type 2 nor Type 4: perhaps a MIFARE Classic.",
                Remedy(Step.LIST_CHIPS, "see the chips that work"),
            )
        self.tag_type = 4 if sak else 2
        self._frontend = frontend
        self._activate(target)

    def _activate(self, target: Any) -> None:
        try:
            self._tag = (Type2Tag if self.tag_type == 2 else Type4ATag)(self._frontend, target)
        except (nfc.clf.CommunicationError, IndexError) as error:  # nfcpy trusts the length of the ATS.
            raise tag_left() from error
        except Exception as error:
            raise reader_failed(error) from error

    def exchange(self, command: bytes, timeout_s: float = TIMEOUT_S) -> bytes:
        try:
            if self.tag_type == 2:
                return bytes(self._tag.transceive(command, timeout_s, 0))
            return bytes(self._tag.transceive(command))
        # A tag that leaves during a waiting time extension raises the driver's error, not the tag's.
        except (TagCommandError, nfc.clf.CommunicationError) as error:
            raise tag_left() from error
        except Exception as error:
            raise reader_failed(error) from error

    def reselect(self) -> None:
        self._activate(reselect(self._frontend, self.uid))
