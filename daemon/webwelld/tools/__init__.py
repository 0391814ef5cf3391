"""One module for each call, named after it, with `async def handle(request, daemon, call)`."""
