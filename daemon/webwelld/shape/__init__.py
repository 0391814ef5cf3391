"""From a whole text to the part of it that a call asked for. No I/O."""
