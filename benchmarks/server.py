"""The time and memory that reading a server takes, and what its snapshot then adds to `petbalance run`.

python benchmarks/server.py SOURCE... [--rounds 7]

Give it an AzerothCore checkout and a folder of DBC files. Times are CPU seconds of whole commands, and the runs with
and without the snapshot take turns. Exits 1 at a minute, 1 GB, or 0.2 s more for a run. Needs a Unix.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from children import cost_of

MOST_READING_S = 60
MOST_MEMORY_MB = 1000
MOST_ADDED_S = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        snapshot = Path(folder, "server.toml")
        reading = cost_of("-m", "petbalance", "server", *options.sources, "--out", str(snapshot))
        print(f"Reading: {reading.cpu_s:.1f} s of CPU, {reading.wall_s:.1f} s on the clock, {reading.peak_mb:.0f} MB")
        print(f"Snapshot: {snapshot.stat().st_size / 1000:.0f} kB")
        run = ("-m", "petbalance", "run", "cat", "--timelines", "100", "--threads", "1")
        cost_of(*run)  # Compiles the kernel, if need be.
        pairs = [(cost_of(*run), cost_of(*run, "--server", str(snapshot))) for _ in range(options.rounds)]
    stock_s = statistics.median(stock.cpu_s for stock, _ in pairs)
    added_s = statistics.median(own.cpu_s - stock.cpu_s for stock, own in pairs)
    print(f"run: {stock_s:.2f} s on stock data, and {added_s:+.2f} s from the snapshot")
    sys.exit(int(reading.wall_s >= MOST_READING_S or reading.peak_mb >= MOST_MEMORY_MB or added_s >= MOST_ADDED_S))


if __name__ == "__main__":
    main()
