"""Picks a page's main content: features, a small trained model, and the cut."""
