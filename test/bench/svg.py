"""What the pictures have in common. A point is x + yj."""

COLOURS = ("#0072b2", "#d55e00", "#009e73")
INK = "#222"


def text(start: complex, content: str, size: int, colour: str = INK, anchor: str = "start") -> str:
    place = f'x="{start.real:g}" y="{start.imag:g}" text-anchor="{anchor}"'
    return f'<text {place} font-size="{size}" fill="{colour}">{content}</text>'


def box(corner: complex, size: complex, colour: str) -> str:
    place = f'x="{corner.real:g}" y="{corner.imag:g}" width="{size.real:g}" height="{size.imag:g}"'
    return f'<rect {place} fill="{colour}"/>'


def document(size: complex, parts: list[str]) -> str:
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size.real:g}" height="{size.imag:g}"'
        ' font-family="sans-serif">'
    )
    return "\n".join([start, box(0, size, "white"), *parts, "</svg>\n"])
