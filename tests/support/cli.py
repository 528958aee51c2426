"""The one way in which tests run the command line."""

import json
import sys

from click.testing import CliRunner

from tools.cli import main

TAGTRAIL = [sys.executable, "-m", "tools"]
"""For a test that needs a process of its own."""


def invoke(*words, command=main, catch_exceptions=False, **options):
    """Click's result, in this process. `options` go to click, such as `input`."""
    return CliRunner().invoke(command, list(map(str, words)), catch_exceptions=catch_exceptions, **options)


def run(*words, code=0, fails=False):
    """What the command printed, or its JSON. `fails` accepts any exit code but 0."""
    result = invoke(*words)
    assert result.exit_code != 0 if fails else result.exit_code == code, result.output
    return json.loads(result.stdout) if "--json" in words and not fails else result.output
