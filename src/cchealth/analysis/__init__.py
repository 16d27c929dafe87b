"""Facts about files, each worked out once and on demand."""
