"""The Webwell client library."""
