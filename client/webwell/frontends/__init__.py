"""The ways in for programs that a model drives: MCP, HTTP and Open WebUI."""
