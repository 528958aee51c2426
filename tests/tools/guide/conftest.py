import pytest

from emulator import demo_venue
from tagformat.chips import CHIPS
from tests.support.guide import Host, awkward_venue, hosting, phone
from tools.guide.site import site_files


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "venue"


@pytest.fixture
def venue(folder):
    return awkward_venue(folder)


@pytest.fixture
def host(venue, folder):
    """Serves the awkward venue's guide. Set `read` to publish another."""
    with hosting(Host(site_files(venue, folder, None).get)) as host:
        yield host


@pytest.fixture(scope="session")
def demo_site():
    """The built-in museum has a logo, a welcome, credits and a tour."""
    return site_files(demo_venue.create(CHIPS["ntag216"]), demo_venue.MEDIA.parent, None)


@pytest.fixture
def browser(chromium):
    with phone(chromium) as context:
        yield context
