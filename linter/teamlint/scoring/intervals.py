"""How far a rate measured on few labels may be from the true one."""

from math import sqrt

CONFIDENCE = 0.95
_Z = 1.959963984540054  # the normal quantile for CONFIDENCE, on both sides


def wilson(successes: int, total: int) -> tuple[float, float] | None:
    """Wilson's score interval, which stays honest at 0%, at 100% and on small samples. None without a sample."""
    if not 0 <= successes <= total:
        raise ValueError(f"{successes} of {total} is no rate")
    if total == 0:
        return None
    centre = successes + _Z**2 / 2
    margin = _Z * sqrt(successes * (total - successes) / total + _Z**2 / 4)
    scale = total + _Z**2
    # Rounding must not move an end that is exact.
    return (
        0.0 if successes == 0 else (centre - margin) / scale,
        1.0 if successes == total else (centre + margin) / scale,
    )
