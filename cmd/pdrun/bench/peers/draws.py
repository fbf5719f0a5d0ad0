"""Writes ROWS rows like those of testdata/bench/draws.polydat as CSV, with numpy and pyarrow, on one thread."""
import sys

import numpy as np
import pyarrow as pa
import pyarrow.csv

CHUNK = 1 << 16

rows, rng = int(sys.argv[1]), np.random.default_rng(1)
pa.set_cpu_count(1)
out = pa.output_stream(sys.stdout.buffer)
for start in range(0, rows, CHUNK):
    n = min(CHUNK, rows - start)
    normal, size = rng.normal(170, 9, n), rng.lognormal(3, 0.5, n)
    table = pa.table({
        "uniform": rng.uniform(15, 25, n),
        "normal": normal,
        "wait": rng.exponential(4, n),
        "size": size,
        "visits": rng.poisson(4, n),
        "load": rng.gamma(2, 1.5, n),
        "share": rng.beta(2, 5, n),
        "wave": np.sqrt(size) * np.sin(np.arange(start, start + n) / 100) + normal,
    })
    if start == 0:
        out.write((",".join(table.column_names) + "\n").encode())
    pyarrow.csv.write_csv(table, out, pyarrow.csv.WriteOptions(include_header=False))
out.flush()
