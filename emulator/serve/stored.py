"""A venue's emulated tag on a server, kept in step with the venue's store."""

from pathlib import Path

from emulator.chips import Firmware, load_state
from emulator.serve.server import Server
from emulator.store import open_tags
from reader.venue import Venue


class StoredTag:
    def __init__(self, folder: Path, venue: Venue, number: int, server: Server) -> None:
        self._folder, self._venue, self._number, self._server = folder, venue, number, server
        with open_tags(folder, venue) as tags:
            self._serve(tags[number].dump_state())

    def _serve(self, state: bytes) -> None:
        self._agreed = state
        self.firmware: Firmware = load_state(state)
        self._server.place(self.firmware)

    def synchronise(self) -> bool:
        """Save what clients wrote, or take over what another command stored.

        If both happened, the store wins and the answer is False.
        """
        served = self._server.state_of(self.firmware)
        written = served != self._agreed
        with open_tags(self._folder, self._venue, write=written) as tags:
            stored = tags[self._number].dump_state()
            if stored != self._agreed:
                self._serve(stored)
                return not written
            tags[self._number] = load_state(served)
        self._agreed = served
        return True
