"""Long jobs that survive a kill. Nothing here knows what work it runs."""
