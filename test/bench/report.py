"""Results as lines on the terminal."""

from result import Result

_COLUMNS = "{:<33} {:<7} {:>9} {:>11} {:>9} {:>9} {:>7} {:<6} {:>9} {:<2} {}"

HEADER = _COLUMNS.format("workload", "", "time", "peer", "", "ratio", "target", "", "floor", "", "answers")
LEGEND = "A ^ marks a time of more than twice its floor."


def _three_digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def format_time(seconds: float) -> str:
    return f"{_three_digits(seconds)} s" if seconds >= 1 else f"{_three_digits(1000 * seconds)} ms"


def format_ratio(ratio: float) -> str:
    return f"{_three_digits(ratio)}×"


def format_bytes(size: int) -> str:
    return f"{size / 2**20:,.1f} MB"


def _profile(result: Result) -> str:
    ours = result.ours
    parts = [f"engine: {ours.engine}"] if ours.engine else []
    parts += [f"{ours.workers} workers"] if ours.workers is not None else []
    parts += [f"{stage} {format_time(seconds)}" for stage, seconds in ours.stage_seconds.items()]
    if ours.peak_bytes is not None:
        excess = f", MORE THAN the {format_bytes(ours.allowed_bytes)} allowed" * result.exceeds_memory
        parts.append(f"peak {format_bytes(ours.peak_bytes)}{excess}")
    return ", ".join(parts)


def format_result(result: Result, *, with_profile: bool) -> str:
    peer = result.peer
    answers = f"{peer.compared:,} agree"
    if peer.mismatches:
        answers = f"MISMATCH in {peer.mismatches:,} of {peer.compared:,}"
    line = _COLUMNS.format(
        result.name,
        result.variant,
        format_bytes(result.ours.peak_bytes or 0) if peer.peak_bytes else format_time(result.ours.seconds),
        peer.name,
        format_bytes(peer.peak_bytes) if peer.peak_bytes else format_time(peer.seconds),
        format_ratio(result.ratio),
        "" if result.target is None else format_ratio(result.target),
        {True: "met", False: "MISSED", None: ""}[result.is_met],
        format_time(result.floor_seconds) if result.floor_seconds else "",
        "^" * (result.floors > 2),
        answers,
    )
    return "\n    ".join(filter(None, [line, peer.note, _profile(result) * with_profile]))
