"""Examines a rig, and names the remedy for each thing that is wrong."""
