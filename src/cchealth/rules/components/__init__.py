"""Rules on skills, commands and agents."""
