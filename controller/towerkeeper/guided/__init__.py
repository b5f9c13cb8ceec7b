"""Internal: guided sessions. Calibration and the drill are two lists of steps for one runner."""
