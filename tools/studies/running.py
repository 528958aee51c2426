"""The command-line side of a long study."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 60), help="How many processes to use.  [default: one for each core]"
)
out_folder = click.Path(file_okay=False, path_type=Path)


def prepare(folder: Path) -> None:
    """Find out before the wait, not after it, that nothing can be saved."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise click.ClickException(
            f"Cannot write to {folder}: {error.strerror}. Choose another --out."
        ) from None


@contextmanager
def progress(what: str) -> Iterator[Callable[[float], object]]:
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1, desc=what, bar_format=layout, disable=None, leave=False, miniters=0) as bar:
        yield lambda share: bar.update(min(share, 1 - bar.n))
