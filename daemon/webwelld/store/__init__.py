"""The cache file. Everything here blocks, so the cache actor runs it in threads."""
