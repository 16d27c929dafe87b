"""The five-part assessment of a skill collection, its proposals and the review loop."""
