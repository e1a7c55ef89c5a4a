"""The properties that a simile may convey, from its context and from knowledge of its vehicle."""
