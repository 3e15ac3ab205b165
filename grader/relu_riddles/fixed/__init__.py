"""Fixed architectures: the author writes the module, and the student gives only its numbers."""
