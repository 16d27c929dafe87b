"""Bytes to positioned documents: frontmatter, JSON, Markdown, shell."""
