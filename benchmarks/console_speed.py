"""Times what the console's pages ask of its server, on an invented venue of emulated tags.

python benchmarks/console_speed.py [ITEMS]
"""

import json
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

from reader.app.server import listen
from tools.console.server import running_console


def main(items: int, url: str) -> None:
    origin, _, secret = url.partition("#")
    opener = build_opener(ProxyHandler({}))

    def call(path, body=None, method=None):
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"X-Secret": secret, "Content-Type": "application/json"}
        with opener.open(Request(f"{origin}api/{path}", data, headers, method=method)) as response:
            return json.load(response)

    def timed(what, path, body=None, area=None):
        cpu_s, wall_s = time.process_time(), time.perf_counter()
        answer = call(path, body)
        while area and (task := (state := call("state"))["tasks"][area])["running"]:
            if task.get("next"):
                call("tags/touch", {"all_the_rest": True})
            time.sleep(0.06)  # As the page does.
            call(f"state?after={state['revision']}")
        if area and task["error"]:
            sys.exit(task["error"])
        print(
            f"{what:<28}{time.process_time() - cpu_s:>8.2f}{time.perf_counter() - wall_s:>8.2f}", flush=True
        )
        return answer

    rows = (f"{n},Object {n} from Zürich,Room {n % 80},{'Some words about it. ' * 8}" for n in range(items))
    call("setup/files?path=items.csv", "\n".join(["id,name,room,description", *rows]).encode(), "PUT")
    print(f"{f'{items:,} items':<28}{'CPU s':>8}{'wall s':>8}")
    shown = timed(
        "Preview a new venue", "setup/preview", {"settings": {"guide": "https://example.org/"}}, "setup"
    )
    timed("Make it", "setup/save", {"preview": shown["number"]}, "setup")
    timed("List items", "items")
    timed("Search", "items?words=zurich+77")
    timed("Search again", "items?words=zurich+78")
    timed("Close an item", "items/edit", {"item": "5", "closed": True})
    shown = timed("Preview undoing that", "setup/undo", {}, "setup")
    timed("Undo it", "setup/save", {"preview": shown["number"]}, "setup")
    timed("Preview the look", "setup/guide", {}, "draft")
    timed("Preview it again", "setup/guide", {}, "draft")
    sales = (f"{line // 5},{line * 7919 % items}" for line in range(100_000))
    call("logs/file?path=sales.csv", "\n".join(["order,item", *sales]).encode(), "PUT")
    timed("Learn 100,000 lines", "logs/learn", {"reading": {"file": "sales.csv"}}, "learn")
    timed("Tags' standing, none written", "tags")
    timed("Preview the guide", "guide/preview", {}, "guide")
    timed("Download the guide", "guide/build", {}, "guide")
    timed("Make a pack", "pack", {}, "pack")
    timed("Write every emulated tag", "tags/start", {"job": "write"}, "tags")
    timed("Check every emulated tag", "tags/start", {"job": "check"}, "tags")
    timed("Tags' standing, all written", "tags")
    timed("Open the report", "report", {}, "report")


if __name__ == "__main__":
    with TemporaryDirectory() as home, listen(0) as listener:
        # The list of recent venues goes there too.
        os.environ.update(dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "APPDATA"), home))
        with running_console(Path(home, "venue"), "emulator", listener) as console:
            main(int(sys.argv[1]) if sys.argv[1:] else 20_000, console.url)
