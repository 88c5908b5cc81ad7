"""Plots the simulation's figures against their targets.

    trodden bench --json | python3 docs/performance_plot.py > docs/performance.svg
"""

import json
import math
import sys

# A label, a measurement, and its target. A ratio is to be above its target, and a time below.
ROWS: list[tuple[str, str, float]] = [
    ("16 wheels, GPU, snow", "wheels_snow_gpu", 0.06),
    ("16 wheels, GPU, sand", "wheels_sand_gpu", 0.06),
    ("16 wheels, one core, snow", "cpu_vs_window", 10),
    ("16 wheels, one core, sand", "cpu_vs_window_sand", 10),
    ("1,000 boots, GPU, snow", "boots_snow_gpu", 0.15),
    ("1,000 boots, GPU, sand", "boots_sand_gpu", 0.15),
    ("100,000 boots, GPU, snow", "crowd_snow_gpu", 1.5),
    ("100,000 boots, GPU, sand", "crowd_sand_gpu", 1.5),
    ("100,000 boots, wall, snow", "crowd_snow_wall", 4),
    ("100,000 boots, wall, sand", "crowd_sand_wall", 4),
    ("10,000 walkers, wall", "walkers_wall", 8),
    ("SIMD against scalar, snow", "cpu_vs_scalar", 4),
    ("SIMD against scalar, sand", "cpu_vs_scalar_sand", 4),
]
# In pixels: where a figure that just meets its target ends, a factor of two, and a row.
TARGET, OCTAVE, ROW = 400, 60, 20


def plot(results: dict[str, tuple[float, str]]) -> str:
    bottom = ROW * (len(ROWS) + 1)
    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    for octaves in range(-3, 4):
        x = TARGET + OCTAVE * octaves
        side = "slower" if octaves > 0 else "faster"
        label = f"{2 ** abs(octaves)}x {side}" if octaves else "target"
        shapes.append(f'<path d="M{x} 8V{bottom}" stroke="{"#ddd" if octaves else "black"}"/>')
        shapes.append(f'<text x="{x}" y="{bottom + 14}" text-anchor="middle">{label}</text>')
    for row, (label, name, target) in enumerate(ROWS, 1):
        value, unit = results[name]
        miss = math.log2(target / value if unit == "x" else value / target)
        color = "#c8553d" if miss > 0 else "#2a7f9e"
        shapes.append(f'<text x="8" y="{ROW * row + 4}">{label}</text>')
        shapes.append(
            f'<path d="M{TARGET} {ROW * row}h{OCTAVE * miss:.1f}" stroke="{color}" stroke-width="12"/>'
        )
    size = f'width="640" height="{bottom + 24}" font-family="sans-serif" font-size="11"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>"])


if __name__ == "__main__":
    print(plot({r["name"]: (r["value"], r["unit"]) for r in json.load(sys.stdin)["results"]}))
