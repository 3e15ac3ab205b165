"""Find the attempts at each riddle in folders, zips, Python files and notebooks. Nothing is run."""
