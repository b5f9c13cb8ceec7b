"""Internal: guided sessions. One runner leads a calibration, a drill or a self-test."""
