"""Amounts in words."""

_SPANS = (("day", 86400), ("hour", 3600), ("minute", 60))


def age(seconds: float) -> str:
    unit, length = next((span for span in _SPANS if seconds >= span[1]), ("second", 1))
    return counted(max(0, int(seconds // length)), unit)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(amount: float) -> str:
    for unit in ("bytes", "KB", "MB"):
        if amount < 1024:
            return f"{amount:.{0 if unit == 'bytes' else 1}f} {unit}"
        amount /= 1024
    return f"{amount:.1f} GB"
