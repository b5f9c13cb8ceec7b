"""Makes the detector's model from nothing: `make model`. docs/detection.md describes the recipe."""
