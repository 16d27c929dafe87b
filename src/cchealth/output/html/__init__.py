"""The HTML pages: one design, filled by jinja2 from `templates/`."""
