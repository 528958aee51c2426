import pytest

from tests.support.cli import run
from tests.support.console import open_console, start_console  # noqa: F401
from tests.support.staff import make_venue


@pytest.fixture
def folder(tmp_path):
    """A venue of three items, 000 to 002, named Thing 0 to Thing 2."""
    make_venue(tmp_path / "venue")
    return tmp_path / "venue"


@pytest.fixture(scope="session")
def export(tmp_path_factory):
    run("demo", "--export", folder := tmp_path_factory.mktemp("export"))
    return folder
