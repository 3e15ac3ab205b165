"""What students do with their own work: check it, watch it and submit it."""
