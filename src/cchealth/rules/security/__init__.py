"""The security scan: text in, hits with a confidence out."""
