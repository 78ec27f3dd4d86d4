"""The default recipe: settle the extent, open a band, matte the edge."""
