from tests.sites import serve

__all__ = ["serve"]
