"""The firmware of every chip in the table, as state machines that answer real command bytes."""

from collections.abc import Callable

from emulator.chips.desfire import Desfire
from emulator.chips.firmware import STATE_VERSION, Firmware
from emulator.chips.iso15693 import Iso15693, M24lr, Slix2, St25dv
from emulator.chips.ntag import Ntag
from emulator.chips.st25ta import St25ta
from tagformat.chips import Chip, chip_named
from tagformat.errors import TagtrailError

__all__ = ["Firmware", "load_state", "new_tag"]

# The firmware of each chip, and how its UIDs begin. The M24LR's third byte is a guess that no reader
# relies on, and the generic profile has no maker.
_MODELS: dict[str, tuple[Callable[[Chip, bytes], Firmware], str]] = {
    "ntag213": (Ntag, "04"),
    "ntag215": (Ntag, "04"),
    "ntag216": (Ntag, "04"),
    "ntag-i2c-2k": (Ntag, "04"),
    "st25ta64k": (St25ta, "02C4"),
    "desfire-8k": (Desfire, "04"),
    "desfire-32k": (Desfire, "04"),
    "slix2": (Slix2, "E0040108"),
    "st25dv64k": (St25dv, "E00226"),
    "m24lr64e": (M24lr, "E0025C"),
    "iso15693-32k": (Iso15693, "E000"),
}


def new_tag(chip: Chip, uid: bytes | None = None, *, serial: int = 0) -> Firmware:
    """A tag as it leaves the factory. Without a UID, it gets one of its maker's that ends in `serial`."""
    model, prefix = _MODELS[chip.name]
    uid_bytes = 8 if chip.tag_type == 5 else 7
    if uid is None:
        uid = bytes.fromhex(prefix) + serial.to_bytes(uid_bytes - len(prefix) // 2)
    if len(uid) != uid_bytes:
        raise ValueError(f"the UID of a {chip.name} has {uid_bytes} bytes, not {len(uid)}")
    return model(chip, bytes(uid))


def load_state(blob: bytes) -> Firmware:
    """The tag that `Firmware.dump_state` saved."""
    import cbor2

    try:
        state = cbor2.loads(blob)
        if state["version"] != STATE_VERSION:
            raise TagtrailError("This emulated tag was saved by a newer tagtrail. Upgrade to read it.")
        firmware = new_tag(chip_named(str(state["chip"])), state["uid"])
        firmware.restore(state)
    except (cbor2.CBORDecodeError, LookupError, TypeError, ValueError) as error:
        raise TagtrailError(f"The saved state of an emulated tag is damaged ({error}).") from error
    return firmware
