"""The Webwell daemon."""
