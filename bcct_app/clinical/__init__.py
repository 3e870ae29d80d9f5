"""Clinical knowledge: the Harris scale, the measures, and who can be graded. No Django."""
