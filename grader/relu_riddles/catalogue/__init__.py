"""Find packs, and run their authors' files: the definitions and the generators."""
