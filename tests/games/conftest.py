from tests.rules.story import story

__all__ = ["story"]
