"""Draws tracks as SVG: a map of all of them, and beside it a close-up of each matching pair."""

from dataclasses import dataclass

from svg import COLOURS, INK, document, text

# A point is x + yj.
Track = list[complex]

_MARGIN = 20
_TITLE = 56
_MAP = complex(660, 660)
_CLOSE_UP = complex(380, 180)
_CLOSE_UP_PITCH = 228
_CLOSE_UP_METRES = 600


@dataclass(frozen=True)
class Match:
    a: int
    b: int
    distance: float

    @property
    def caption(self) -> str:
        return f"tracks {self.a} and {self.b}: Fréchet distance {self.distance:.1f} m"


@dataclass(frozen=True)
class _View:
    """A window of `size` pixels onto the ground around `centre`."""

    size: complex
    centre: complex
    metres_wide: float

    def pixel(self, point: complex) -> complex:
        return self.size / 2 + (point - self.centre).conjugate() * self.size.real / self.metres_wide

    def line(self, track: Track, colour: str, width: float) -> str:
        points = " ".join(f"{pixel.real:.1f},{pixel.imag:.1f}" for pixel in map(self.pixel, track))
        return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}"/>'

    def dots(self, track: Track, colour: str) -> str:
        return "".join(
            f'<circle cx="{pixel.real:.1f}" cy="{pixel.imag:.1f}" r="3" fill="{colour}"/>'
            for pixel in map(self.pixel, track)
        )

    def panel(self, corner: complex, content: str, bar_metres: int) -> str:
        """Clips the content to a frame, and adds a scale bar."""
        width, height = self.size.real, self.size.imag
        bar = bar_metres * width / self.metres_wide
        return (
            f'<svg x="{corner.real}" y="{corner.imag}" width="{width}" height="{height}">{content}'
            f'<rect y="{height - 32}" width="{max(bar, 50) + 20:.1f}" height="32" fill="#fff9"/>'
            f'<rect width="{width}" height="{height}" fill="none" stroke="#999"/>'
            f'<path d="M10 {height - 10}h{bar:.1f}" stroke="#222" stroke-width="2"/>'
            f"{text(complex(10, height - 16), f'{bar_metres:,} m', 12)}</svg>"
        )


def _map(tracks: list[Track], matches: list[Match]) -> str:
    xs = [point.real for track in tracks for point in track]
    ys = [point.imag for track in tracks for point in track]
    low, high = complex(min(xs), min(ys)), complex(max(xs), max(ys))
    view = _View(_MAP, (low + high) / 2, 1.08 * max((high - low).real, (high - low).imag))
    lines = [view.line(track, "#ccc", 1) for track in tracks]
    for match, colour in zip(matches, COLOURS, strict=False):
        lines += [view.line(tracks[match.a], colour, 3), view.line(tracks[match.b], colour, 3)]
    return view.panel(complex(_MARGIN, _TITLE), "".join(lines), 1000)


def _close_up(a: Track, b: Track, colour: str, corner: complex) -> str:
    view = _View(_CLOSE_UP, a[len(a) // 2], _CLOSE_UP_METRES)
    content = view.line(a, colour, 2) + view.dots(a, colour) + view.line(b, INK, 1) + view.dots(b, INK)
    return view.panel(corner, content, 100)


def draw(tracks: list[Track], matches: list[Match]) -> str:
    width, height = _MAP.real + _CLOSE_UP.real + 3 * _MARGIN, _TITLE + _MAP.imag + _MARGIN
    parts = [
        text(
            complex(_MARGIN, 36), f"The most alike of {len(tracks)} tracks, with a close-up of each pair", 20
        ),
        _map(tracks, matches),
    ]
    for place, (match, colour) in enumerate(zip(matches, COLOURS, strict=False)):
        corner = complex(_MAP.real + 2 * _MARGIN, _TITLE + place * _CLOSE_UP_PITCH)
        parts.append(text(corner + 14j, match.caption, 14, colour))
        parts.append(_close_up(tracks[match.a], tracks[match.b], colour, corner + 24j))
    return document(complex(width, height), parts)
