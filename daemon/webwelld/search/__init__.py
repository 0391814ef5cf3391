"""Search engines. Only `ask` and `engines` load ddgs, and they run in workers."""
