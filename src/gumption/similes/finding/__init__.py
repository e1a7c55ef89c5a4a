"""Find similes in sentences: patterns, detectors, and the components of what they accept."""
