"""Which patients and visits count in a figure, and their measures as rows and arrays."""
