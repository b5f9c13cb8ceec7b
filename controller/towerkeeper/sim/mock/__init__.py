"""Internal: the whole product on emulated chips, with a virtual table under it. No real run loads this."""
