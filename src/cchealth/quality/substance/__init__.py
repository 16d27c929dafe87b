"""One offline reading of how much a skill, agent or command really says, line by line."""
