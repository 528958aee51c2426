"""The `tagtrail` command: finds a subcommand, and turns expected errors into short messages."""

import atexit
import gc
import io
import os
import signal
import sys
from functools import partial
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from tagformat.errors import TagtrailError
from tools import commands
from tools.command_line.signals import handling

_OBJECTS_BETWEEN_COLLECTIONS, _COLLECTIONS_BETWEEN_DEEPER_ONES = 200_000, 50


class _Commands(click.Group):
    """Each command is `command` in the module of its name under `tools.commands`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"tools.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Names come in any script, and output that is redirected on Windows has one code page.
            sys.stdout.reconfigure(errors="backslashreplace")
        # A service manager stops a command with SIGTERM. Like Ctrl-C, it must close the reader.
        ctx.with_resource(handling(signal.default_int_handler, signal.SIGTERM))
        # Our matrices are small. More threads would only spin while they wait for the next one.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # A large venue is millions of small objects that last, which the garbage collector would search
        # again and again, and once more as the process ends.
        ctx.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, _COLLECTIONS_BETWEEN_DEEPER_ONES)
        atexit.register(gc.freeze)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except TagtrailError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=_Commands)
@click.version_option(package_name="tagtrail")
def main() -> None:
    """Recommendations from passive NFC tags, with no server and no tracking."""
