"""The actors: each owns its state and is reached through its mailbox."""
