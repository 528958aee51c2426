"""Stands in for a backend: pushes states into the page that conftest.py opens."""

AT_THE_LOOM = {
    "taps": 1,
    "here": 0,
    "status": "counted",
    "next": [{"number": 7, "why": "next", "predicted": 4.24}, {"number": 3, "why": "same_cluster"}],
    "visit": [{"number": 2, "status": "unsure"}, {"number": 0, "status": "counted"}],
    "settings": {"top": 3, "ratings": True},
}


def show(page, **changes):
    page.evaluate("state => screens.show(state)", AT_THE_LOOM | changes)


def open_tab(page, view):
    page.click(f"#tabs [data-view={view}]")
    page.wait_for_selector(f".view.{view}")
