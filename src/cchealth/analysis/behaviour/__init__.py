"""What a hook reads, prints and exits with, found by following its input through its code. Nothing is run."""
