"""Between tagtrail and `federation`: tables that go into a store, and what an app sends to a repository."""
