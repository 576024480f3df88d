"""From recognised regions to a page of blocks, lines and words."""
