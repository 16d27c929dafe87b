"""One module an area: its figures, and the area's status and notes."""
