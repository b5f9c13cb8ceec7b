"""Internal: the front end. It follows weight, tilt, shocks and noise, and decides nothing."""
