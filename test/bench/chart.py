"""Draws ratios as bars on a logarithmic axis, each with a tick at its target."""

import math
from dataclasses import dataclass

from report import format_ratio
from result import Result
from svg import COLOURS, INK, box, document, text

_WIDTH, _MARGIN, _LABELS, _VALUES = 860, 16, 190, 70
_BAR, _GAP = 12, 8


@dataclass(frozen=True)
class Panel:
    title: str
    # For each peer, the results by workload.
    series: dict[str, dict[str, Result]]


def _draw_panel(panel: Panel, top: float, decades: int, colours: dict[str, str]) -> tuple[list[str], float]:
    """Also returns where the panel ends."""

    def x_of(ratio: float) -> float:
        return _LABELS + (_WIDTH - _LABELS - _VALUES) * max(0, math.log10(ratio)) / decades

    parts = [text(complex(_MARGIN, top + 16), panel.title, 16)]
    for place, peer in enumerate(panel.series):
        corner = complex(_LABELS + 150 * place, top + 28)
        parts += [box(corner, _BAR * (1 + 1j), colours[peer]), text(corner + 17 + 11j, peer, 12)]
    corner = complex(_LABELS + 150 * len(panel.series), top + 28)
    parts += [box(corner, 2 + _BAR * 1j, INK), text(corner + 8 + 11j, "target", 12)]

    y = first = top + 52
    for name in dict.fromkeys(name for results in panel.series.values() for name in results):
        bars = [(peer, results[name]) for peer, results in panel.series.items() if name in results]
        parts.append(text(complex(_LABELS - 8, y + _BAR * len(bars) / 2 + 4), name, 12, anchor="end"))
        for peer, result in bars:
            end = x_of(result.ratio)
            parts.append(box(complex(_LABELS, y), complex(end - _LABELS, _BAR - 1), colours[peer]))
            if result.target and result.target > 1:
                parts.append(box(complex(x_of(result.target) - 1, y), complex(2, _BAR - 1), INK))
                end = max(end, x_of(result.target))
            label = format_ratio(result.ratio) + ", short of the target" * (result.is_met is False)
            parts.append(text(complex(end + 5, y + _BAR - 2), label, 11))
            y += _BAR
        y += _GAP
    grid = []
    for ratio in (10**decade for decade in range(decades + 1)):
        grid.append(box(complex(x_of(ratio), first - 4), complex(1, y - first + 4), "#ddd"))
        grid.append(text(complex(x_of(ratio), y + 14), format_ratio(ratio), 11, "#666", "middle"))
    return grid + parts, y + 14 + _MARGIN


def draw(panels: list[Panel]) -> str:
    series = [(peer, results) for panel in panels for peer, results in panel.series.items()]
    largest = max(max(r.ratio, r.target or 1) for _, results in series for r in results.values())
    peers = sorted({peer for peer, _ in series})
    colours = {peer: COLOURS[place % len(COLOURS)] for place, peer in enumerate(peers)}
    parts: list[str] = []
    bottom: float = _MARGIN
    for panel in panels:
        drawn, bottom = _draw_panel(panel, bottom, max(1, math.ceil(math.log10(largest))), colours)
        parts += drawn
    return document(complex(_WIDTH, bottom), parts)
