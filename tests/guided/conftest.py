from tests.play.table import set_up, table

__all__ = ["set_up", "table"]
