"""The firmware of every chip in the table, as state machines that answer real command bytes."""

from collections.abc import Callable

from emulator.chips.desfire import Desfire
from emulator.chips.firmware import STATE_VERSION, Firmware
from emulator.chips.iso15693 import Iso15693, M24lr
from emulator.chips.ntag import Ntag
from emulator.chips.slix2 import Slix2
from emulator.chips.st25dv import St25dv
from emulator.chips.st25ta import St25ta
from reader.storage.versions import require_known_version
from tagformat.chips import Chip, Family, chip_named
from tagformat.errors import TagtrailError

__all__ = ["Firmware", "load_state", "new_tag"]

_FIRMWARE: dict[Family, Callable[[Chip, bytes], Firmware]] = {
    Family.NTAG21X: Ntag,
    Family.NTAG_I2C: Ntag,
    Family.ST25TA: St25ta,
    Family.DESFIRE: Desfire,
    Family.SLIX2: Slix2,
    Family.ST25DV: St25dv,
    Family.M24LR: M24lr,
    Family.ISO15693: Iso15693,
}


def new_tag(chip: Chip, uid: bytes | None = None, *, serial: int = 0) -> Firmware:
    """A tag as it leaves the factory. Without a UID, it gets one of its maker's that ends in `serial`."""
    uid_bytes = 8 if chip.tag_type == 5 else 7
    if uid is None:
        uid = chip.uid_prefix + serial.to_bytes(uid_bytes - len(chip.uid_prefix))
    if len(uid) != uid_bytes:
        raise ValueError(f"the UID of a {chip.name} has {uid_bytes} bytes, not {len(uid)}")
    return _FIRMWARE[chip.family](chip, bytes(uid))


def load_state(blob: bytes) -> Firmware:
    """The tag that `Firmware.dump_state` saved."""
    import cbor2

    try:
        state = cbor2.loads(blob)
        require_known_version(state["version"], STATE_VERSION, "This rehearsal tag")
        firmware = new_tag(chip_named(str(state["chip"])), state["uid"])
        firmware.restore(firmware.from_version_1(state) if state["version"] == 1 else state)
    except (cbor2.CBORDecodeError, LookupError, TypeError, ValueError) as error:
        raise TagtrailError(f"The saved state of a rehearsal tag is damaged ({error}).") from error
    return firmware
