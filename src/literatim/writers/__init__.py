"""Pure functions from a page to the forms in which people use it."""
