"""The phone as the display of a real reader, on a lent device or at a desk."""

from emulator.app.alerts import TOO_QUICK, UNSUPPORTED
from emulator.app.guide import Guide, Json
from emulator.app.phone import Phone
from reader.links.devices import Device, Notice


class Kiosk:
    """There is one visitor at a time, whichever browser looks on."""

    def __init__(self, guide: Guide, idle_s: float, *, desk: bool) -> None:
        self.guide, self._desk = guide, desk
        self._phone = Phone(guide, idle_s=idle_s)

    def phone(self, browser: str) -> Phone:
        return self._phone

    def describe(self) -> Json:
        return self.guide.describe() | {"mode": "desk" if self._desk else "lent"}

    def watch(self, device: Device) -> None:
        """Tap every tag that arrives, until the device is stopped."""
        for tag in device.arrivals(hint=self.guide.venue.chip, notify=self._notice):
            self._phone.tap(tag)

    def _notice(self, notice: Notice) -> None:
        if notice.kind in ("unplugged", "plugged-in"):
            self._phone.show_trouble(notice.message if notice.kind == "unplugged" else "")
        else:
            self._phone.show_alert(TOO_QUICK if notice.kind == "lost" else UNSUPPORTED)
