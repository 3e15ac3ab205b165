"""Folders, zips, Python files and notebooks -> the code of each builder. None of it is run here."""
