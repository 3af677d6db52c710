"""Results as lines of a table."""

from timing import Result

_COLUMNS = "{:<33} {:>10} {:>8} {:>10} {:>8} {:>7} {:<6} {:>10}  {}"
_STAGES = ("gather", "transfer", "compute", "return")

HEADER = _COLUMNS.format("workload", "time", "peer", "peer time", "ratio", "target", "", "floor", "answers")


def format_time(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{1000 * seconds:.2f} ms"


def format_ratio(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.3g}x"


def format_result(result: Result) -> str:
    answers = f"{result.compared:,} agree"
    if result.mismatches:
        answers = f"MISMATCH in {result.mismatches:,} of {result.compared:,}"
    lines = [
        _COLUMNS.format(
            result.name,
            format_time(result.ours.seconds),
            result.peer_name,
            format_time(result.peer_seconds),
            format_ratio(result.peer_seconds / result.ours.seconds),
            "" if result.target is None else format_ratio(result.target),
            {True: "met", False: "MISSED", None: ""}[result.is_met],
            format_time(result.floor_seconds),
            answers,
        )
    ]
    if result.note:
        lines.append(result.note)
    if call := result.ours.last_call:
        split = ", ".join(f"{stage} {call[f'{stage}_ms']:.1f} ms" for stage in _STAGES)
        lines.append(f"on the {call['engine']}: {split}; peak {call['peak_bytes'] / 2**20:,.1f} MiB")
    return "\n    ".join(lines)
