"""The plugins that are imported into Open WebUI. Each is one file that runs there, alone."""
