"""Plots the benchmarks' figures against their targets: the median of some runs, and their range.

    python3 docs/performance_plot.py run1.json run2.json run3.json > docs/performance.svg
"""

import json
import math
import statistics
import sys
from collections import defaultdict
from pathlib import Path

AT_MOST, AT_LEAST = 1, -1
# A label, a measurement, and its target.
ROWS: list[tuple[str, str, int, float]] = [
    ("16 wheels, GPU, snow", "wheels_snow_gpu", AT_MOST, 0.045),
    ("16 wheels, GPU, sand", "wheels_sand_gpu", AT_MOST, 0.045),
    ("16 wheels, one core, sand", "cpu_vs_window_sand", AT_LEAST, 8),
    ("1,000 boots, GPU, snow", "boots_snow_vs_window", AT_LEAST, 1),
    ("1,000 boots, GPU, sand", "boots_sand_vs_window", AT_LEAST, 1),
    ("100,000 boots, GPU, snow", "crowd_snow_over_floor", AT_MOST, 10),
    ("100,000 boots, GPU, sand", "crowd_sand_over_floor", AT_MOST, 10),
    ("100,000 boots, wall, snow", "crowd_snow_wall", AT_MOST, 2.5),
    ("100,000 boots, wall, sand", "crowd_sand_wall", AT_MOST, 2.5),
    ("A million boots, wall", "million_wall", AT_MOST, 16),
    ("10,000 walkers, wall", "walkers_wall", AT_MOST, 3),
    ("10,000 walkers in snowfall", "walkers_snowing_wall", AT_MOST, 3),
    ("SIMD against scalar, snow", "cpu_vs_scalar", AT_LEAST, 4),
    ("SIMD against scalar, sand", "cpu_vs_scalar_sand", AT_LEAST, 4),
    ("A second core, snow", "cpu_vs_scalar_second_core", AT_LEAST, 1.7),
    ("A second core, sand", "cpu_vs_scalar_sand_second_core", AT_LEAST, 1.7),
    ("Eight cores, snow", "cores", AT_LEAST, 5.5),
    ("Eight cores, sand", "cores_sand", AT_LEAST, 5.5),
    ("Bytes to a client", "sharing_stream", AT_MOST, 8),
    ("The wait for a save", "sharing_snapshot_wait", AT_MOST, 2),
    ("Bytes until a joiner plays", "sharing_join_playing", AT_MOST, 2),
    ("The 100th km against the first", "long_drive", AT_MOST, 1.1),
    ("A frame at medium", "draw", AT_MOST, 67),
    ("A frame at low", "draw_low", AT_MOST, 43),
    ("Triangles in a frame", "draw_triangles", AT_MOST, 700_000),
    ("Against StandardMaterial", "draw_vs_standard", AT_MOST, 2.5),
    ("32 layers against 4", "draw_32_vs_4_layers", AT_MOST, 1.25),
    ("16 km against 1 km", "draw_16_vs_1_km", AT_MOST, 1.5),
    ("The plugin's frame, running", "running_p99", AT_MOST, 1),
    ("Its drawing, under 16 wheels", "driving_draw_p99", AT_MOST, 0.5),
]
# In pixels: where a figure that just meets its target ends, a factor of two, and a row.
TARGET, OCTAVE, ROW = 370, 64, 20


def plot(results: dict[str, list[float]]) -> str:
    bottom = ROW * (len(ROWS) + 1)
    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    for octaves in range(-3, 4):
        x = TARGET + OCTAVE * octaves
        side = "slower" if octaves > 0 else "faster"
        label = f"{2 ** abs(octaves)}x {side}" if octaves else "target"
        shapes.append(f'<path d="M{x} 8V{bottom}" stroke="{"#ddd" if octaves else "black"}"/>')
        shapes.append(f'<text x="{x}" y="{bottom + 14}" text-anchor="middle">{label}</text>')
    for row, (label, name, sense, target) in enumerate(ROWS, 1):
        misses = [OCTAVE * sense * math.log2(value / target) for value in results[name]]
        miss, y = statistics.median(misses), ROW * row
        color = "#c8553d" if miss > 0 else "#2a7f9e"
        shapes.append(f'<text x="8" y="{y + 4}">{label}</text>')
        shapes.append(f'<path d="M{TARGET} {y}h{miss:.1f}" stroke="{color}" stroke-width="12"/>')
        ends = f"M{TARGET + min(misses):.1f} {y}H{TARGET + max(misses):.1f}"
        shapes.append(f'<path d="{ends}" stroke="black" stroke-width="2"/>')
    size = f'width="640" height="{bottom + 24}" font-family="sans-serif" font-size="11"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>"])


if __name__ == "__main__":
    values: dict[str, list[float]] = defaultdict(list)
    for path in sys.argv[1:]:
        for result in json.loads(Path(path).read_text())["results"]:
            values[result["name"]].append(result["value"])
    print(plot(values))
