"""Adapters report what a source says. Fetching, ids, cleaning and the ledger are shared."""
