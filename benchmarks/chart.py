"""Draws speed-ups as a bar chart in SVG."""

from html import escape

ROW = 24
LEFT = 180
WIDTH = 480


def bar_chart(title: str, speed_ups: dict[str, float]) -> str:
    """One bar for each name, with a line where the speed-up is 1."""
    unit = WIDTH / max(*speed_ups.values(), 1)
    bottom = ROW * (len(speed_ups) + 2)
    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="{ROW}" font-weight="bold">{escape(title)}</text>',
    ]
    for row, (name, ratio) in enumerate(speed_ups.items(), start=2):
        y, length = ROW * row, ratio * unit
        colour = "#2a7ab0" if ratio >= 1 else "#c8553d"
        shapes += [
            f'<text x="{LEFT - 8}" y="{y + 4}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LEFT}" y="{y - 9}" width="{length:.1f}" height="18" fill="{colour}"/>',
            f'<text x="{LEFT + max(length, unit) + 6:.1f}" y="{y + 4}">{ratio:.2f}x</text>',
        ]
    shapes.append(f'<path d="M{LEFT + unit:.1f} {ROW + 10}V{bottom - 10}" stroke="black"/>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 60}" height="{bottom}" '
        'font-family="sans-serif" font-size="13">\n' + "\n".join(shapes) + "\n</svg>\n"
    )
