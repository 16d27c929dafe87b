"""What cchealth keeps for a user: preferences, saved reports and their sidecars."""
