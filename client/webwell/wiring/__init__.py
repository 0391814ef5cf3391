"""What `webwell setup` writes into other programs' files."""
