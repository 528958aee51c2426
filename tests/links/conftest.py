from tests.rigs import acr122u, acr1552u, pn532, udp  # noqa: F401
