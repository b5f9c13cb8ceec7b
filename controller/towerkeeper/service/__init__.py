"""Internal: the running service: its wiring, the core and its threads, and what it tells systemd."""
