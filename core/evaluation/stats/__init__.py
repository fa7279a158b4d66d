"""Pure statistics over arrays. No result depends on the order of rows or the number of threads."""
