"""The only code that imports Prefect."""
