"""Small helpers that know nothing about riddles: errors, text and files."""
