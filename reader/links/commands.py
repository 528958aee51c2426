"""The names of tag commands, for traces and time lines."""

_TYPE2 = {
    0x1B: "PWD_AUTH", 0x30: "READ", 0x39: "READ_CNT", 0x3A: "FAST_READ", 0x3C: "READ_SIG", 0x50: "HALT",
    0x60: "GET_VERSION", 0xA2: "WRITE", 0xC2: "SECTOR_SELECT", 0x00: "SECTOR", 0x01: "SECTOR",
}  # fmt: skip
_ISO7816 = {
    0x20: "VERIFY", 0x24: "CHANGE PASSWORD", 0x26: "DISABLE PASSWORD", 0x28: "ENABLE PASSWORD",
    0xA4: "SELECT", 0xB0: "READ BINARY", 0xD6: "UPDATE BINARY",
}  # fmt: skip
_DESFIRE = {
    0x3D: "WRITE DATA", 0x5A: "SELECT APPLICATION", 0x60: "GET VERSION", 0x6A: "LIST APPLICATIONS",
    0xAF: "NEXT FRAME", 0xCA: "CREATE APPLICATION", 0xCD: "CREATE FILE",
}  # fmt: skip
_TYPE5 = {
    0x01: "INVENTORY", 0x20: "READ BLOCK", 0x21: "WRITE BLOCK", 0x23: "READ BLOCKS", 0x24: "WRITE BLOCKS",
    0x25: "SELECT", 0x2B: "SYSTEM INFO", 0x30: "READ BLOCK", 0x31: "WRITE BLOCK", 0x33: "READ BLOCKS",
    0x34: "WRITE BLOCKS", 0x3B: "SYSTEM INFO", 0xA0: "READ REGISTER", 0xA1: "WRITE REGISTER",
    0xB1: "WRITE PASSWORD", 0xB3: "PRESENT PASSWORD",
    0xAB: "SYSTEM INFO", 0xB2: "RANDOM NUMBER", 0xB4: "WRITE PASSWORD", 0xB6: "ENABLE OR DISABLE PASSWORD",
}  # fmt: skip


def command_name(tag_type: int, command: bytes) -> str:
    """Name a frame of Type 2 or 5, or an APDU of Type 4."""
    if tag_type == 2:
        return _TYPE2.get(command[0], "UNKNOWN")
    names = _TYPE5 if tag_type == 5 else _DESFIRE if command[:1] == b"\x90" else _ISO7816
    return names.get(command[1], "UNKNOWN") if len(command) > 1 else "UNKNOWN"


def is_write(name: str) -> bool:
    """Whether the command of this name programs the chip's memory."""
    return name.startswith(("WRITE", "UPDATE", "CREATE", "CHANGE", "ENABLE", "DISABLE"))
