from tests.rigs import acr122u, acr1552u, pn532  # noqa: F401
