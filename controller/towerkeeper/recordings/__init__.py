"""Internal: reads, writes, scores and plots recordings, and reads other loggers' files."""
