"""Two or more labels: Hiraoka and Mishima, *Complementary Discriminant Analysis*, and its rivals."""
