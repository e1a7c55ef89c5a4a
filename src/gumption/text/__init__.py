"""English text on its way to and from a knowledge model."""
