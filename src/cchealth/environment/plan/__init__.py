"""The plan of `cchealth tune`: steps that are each tried on top of those before them."""
