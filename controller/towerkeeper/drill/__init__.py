"""Internal: a guided lesson, from which a rig learns its own table."""
