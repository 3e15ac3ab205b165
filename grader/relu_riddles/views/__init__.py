"""Terminal output, pages and pictures. They show results, and decide none."""
