"""Every request and result that crosses the socket."""
