import pytest

from tests.support.browser import browse, make_venue, running, stack, start  # noqa: F401


@pytest.fixture(scope="session")
def demo():
    with running("demo") as url:
        yield url
