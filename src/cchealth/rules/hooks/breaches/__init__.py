"""The work behind the rules of `contract.py`, imported only once a hook has a command to follow."""
