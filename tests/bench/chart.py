"""Draws the README's chart from the benchmarks' results."""

Results = dict[str, dict[str, float]]  # nanoseconds for each body and tick, by workload and then by engine

ROW, LEFT, BAR = 22, 90, 520


def render_svg(results: Results) -> str:
    parts, y = [], 8
    for title, times in results.items():
        parts.append(f'<text x="12" y="{y + 16}" font-weight="bold">{title}</text>')
        y += ROW + 2
        for engine, time in times.items():
            name, width = engine.split("-")[0].title(), BAR * time / max(times.values())
            colour = "#1273c4" if name == "Tidewire" else "#a9b2ba"
            parts += [f'<text x="12" y="{y + 14}">{name}</text>',
                      f'<rect x="{LEFT}" y="{y + 2}" width="{width:.0f}" height="16" rx="2" fill="{colour}"/>',
                      f'<text x="{LEFT + width + 6:.0f}" y="{y + 14}">{time:,.0f} ns</text>']
            y += ROW
        y += 10
    parts.append(f'<text x="12" y="{y + 10}" fill="#59636e">Time for each body and tick, on one thread.</text>')
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{y + 22}" font-size="13"'
                      ' font-family="sans-serif" fill="#1f2328">',
                      '<rect width="100%" height="100%" rx="6" fill="#ffffff"/>', *parts, "</svg>\n"])
