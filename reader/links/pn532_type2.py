"""Type 2 commands as PN532 commands, whether nfcpy or PC/SC carries them to it."""

from collections.abc import Callable

from reader.links.link import NakOrNoiseError
from reader.links.tag import tag_left

IN_DATA_EXCHANGE, IN_COMMUNICATE_THRU = 0x40, 0x42
NO_ANSWER, _CRC_ERROR = 0x01, 0x02
_WRITE, _SECTOR_SELECT = 0xA2, 0xC2
_ACK, _FIRST_TARGET = b"\x0a", b"\x01"


def exchange_type2(send: Callable[[int, bytes], bytes], command: bytes) -> bytes:
    """`send` takes the code and data of a PN532 command, and gives its status byte and reply.

    An ACK or NAK has no CRC, so InCommunicateThru reports either as a CRC error. InDataExchange recognises
    the ACK of a WRITE. After SECTOR_SELECT an ACK is assumed: a chip that said NAK has gone to sleep, and
    the next command fails.
    """
    writing = command[0] == _WRITE
    reply = send(IN_DATA_EXCHANGE, _FIRST_TARGET + command) if writing else send(IN_COMMUNICATE_THRU, command)
    status = reply[0] if reply else NO_ANSWER
    if status == 0:
        return _ACK if writing else reply[1:]
    if status == _CRC_ERROR and command[0] == _SECTOR_SELECT:
        return _ACK
    if status == _CRC_ERROR or (writing and status != NO_ANSWER):
        raise NakOrNoiseError("The tag's reply was not understood. Touch it again.")
    raise tag_left()
