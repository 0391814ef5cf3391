"""URLs, the guard, HTTP freshness, and (in workers only) connections and downloads."""
