"""The critic: a calibrated probability that a tuple is true."""
