from tests.support.browser import browse, make_venue, stack, start  # noqa: F401
