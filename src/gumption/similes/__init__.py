"""MAPS-KB: find similes, take them apart, and build a knowledge base of them."""
