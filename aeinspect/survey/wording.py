"""Numbers and lists as they appear in sentences."""

from collections.abc import Iterable


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rate_text(rate: float) -> str:
    return f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"


def share_text(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def minutes_text(seconds: float) -> str:
    return f"{seconds / 60:,.1f}".removesuffix(".0") + " min" if seconds >= 60 else f"{rate_text(seconds)} s"


def channels_text(channels: Iterable[int]) -> str:
    numbers = [str(channel) for channel in channels]
    return f"channel{'s' * (len(numbers) != 1)} {', '.join(numbers)}"


def place_text(x_m: float, y_m: float, span_m: float) -> str:
    decimals = 1 if span_m >= 5 else 2 if span_m >= 0.5 else 3
    across, up = "west" if x_m < 0 else "east", "south" if y_m < 0 else "north"
    return f"{abs(x_m):.{decimals}f} m {across} and {abs(y_m):.{decimals}f} m {up}"
