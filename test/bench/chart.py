"""Draws a line for each job, with a mark at our ratio to each peer on a logarithmic axis."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from report import format_ratio

# Okabe and Ito's colours, and a shape each, so that the peers stay apart without colour vision.
_MARKS = (("o", "#0072b2"), ("s", "#e69f00"), ("^", "#009e73"), ("D", "#cc79a7"))


def draw(jobs: list[str], ratios: dict[str, dict[str, float]], file: Path) -> None:
    """`ratios` has, for each peer, those of the jobs that it can do."""
    figure = Figure(figsize=(9, 1.3 + 0.24 * len(jobs)), layout="constrained")
    axes = figure.subplots()
    for number, ((peer, by_job), (shape, colour)) in enumerate(zip(ratios.items(), _MARKS, strict=True)):
        # Each peer has its own height in a line, or equal ratios would hide each other.
        ys = [jobs.index(job) + 0.14 * (number - 1.5) for job in by_job]
        if by_job:
            axes.plot(by_job.values(), ys, shape, color=colour, markersize=6, label=peer)
    for line in range(0, len(jobs), 2):
        axes.axhspan(line - 0.5, line + 0.5, color="whitesmoke", zorder=0)
    axes.axvline(1, color="black", linewidth=1, zorder=1)
    axes.set(xscale="log", ylim=(len(jobs) - 0.5, -0.5), axisbelow=True)
    axes.set_xlabel(
        "How many times as fast vibespatial is, on one core. Left of 1×, the other system is faster."
    )
    axes.set_yticks(range(len(jobs)), jobs)
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator())
    axes.xaxis.set_major_formatter(lambda ratio, _: format_ratio(ratio))
    axes.grid(axis="x", color="gainsboro")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(ratios), frameon=False)
    # Text stays text, and the same ratios give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": file.name}):
        figure.savefig(file, metadata={"Date": None})
