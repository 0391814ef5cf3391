"""The WebBrain extension's protocol, and the runs that it carries."""
