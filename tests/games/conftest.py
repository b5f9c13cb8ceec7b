from tests.play.table import set_up, table
from tests.rules.story import story

__all__ = ["set_up", "story", "table"]
