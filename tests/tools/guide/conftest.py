import pytest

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


@pytest.fixture
def browser(chromium):
    with phone(chromium) as context:
        yield context
