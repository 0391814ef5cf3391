"""The best passages of several pages, within one budget."""

from webwelld.shape.fit import fit


def best_passages(texts: list[str], query: str, max_chars: int) -> list[str]:
    """From each text, the passages that best fit the query."""
    share = max_chars // max(1, sum(map(bool, texts)))
    return [fit(text, share, query=query).text if share or not max_chars else "" for text in texts]
