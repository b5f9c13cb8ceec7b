"""Internal: recordings: reading and writing them, other loggers' files, the black box, scores and plots."""
