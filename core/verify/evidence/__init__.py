"""Reading the files of a verify tree, whichever tool wrote them."""
