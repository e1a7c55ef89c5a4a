"""The error that a user can put right."""


class GumptionError(ValueError):
    """Bad input or a bad setting. The message names the cause and the place."""
