"""Past sales, loans and visits, taken in as facts of their own."""
