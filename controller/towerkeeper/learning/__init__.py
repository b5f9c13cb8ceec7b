"""Internal: measures facts about one rig from labelled recordings."""
