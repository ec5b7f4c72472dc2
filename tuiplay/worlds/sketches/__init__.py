"""Maps as people write them: with a border, a legend or remarks, or as Python."""
