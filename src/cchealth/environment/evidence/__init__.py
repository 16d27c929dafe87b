"""Ground truth from the client: `/context`, transcripts and the InstructionsLoaded log."""
