"""The file formats of learning management systems. Nothing here uses nbgrader."""
