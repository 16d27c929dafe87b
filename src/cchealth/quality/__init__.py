"""One reading of a component, which feeds the health score and the assessment."""
