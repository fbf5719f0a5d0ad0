"""Checks that pyarrow and DuckDB find the rows of want.arrow in the Parquet files of a folder, whole and through filters."""
import os, sys

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

os.chdir(sys.argv[1])
want = pa.ipc.open_file("want.arrow").read_all()
db = duckdb.connect(config={"autoinstall_known_extensions": False})
db.execute("CREATE TABLE copied AS FROM want")

for path in "snappy.parquet", "zstd.parquet":
    got = pq.read_table(path, page_checksum_verification=True)
    for table in "got", f"'{path}'":
        differing = db.execute(f"SELECT count(*) FROM {table} g FULL JOIN copied c USING (id) WHERE g IS DISTINCT FROM c").fetchone()
        assert differing == (0,), (path, table, differing)

path = "snappy.parquet"
file = pq.ParquetFile(path)
used = set()
for i in range(file.num_row_groups):
    rows = file.read_row_group(i)
    for j, column in enumerate(rows.columns):
        chunk = file.metadata.row_group(i).column(j)
        used.update(chunk.encodings, [chunk.compression])
        if not pa.types.is_nested(column.type):
            assert chunk.statistics.null_count == column.null_count, chunk
            if chunk.statistics.has_min_max and column.type != pa.uuid():
                assert {"min": chunk.statistics.min, "max": chunk.statistics.max} == pc.min_max(column).as_py(), chunk
assert used == {"PLAIN", "RLE", "RLE_DICTIONARY", "DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY", "SNAPPY", "UNCOMPRESSED"}, used

for name in set(want.column_names) - {"vector"}:
    for value in db.execute(f'SELECT min("{name}"), max("{name}") FROM copied').fetchone():
        query = f'SELECT count(*), sum(id) FROM %s WHERE "{name}" ' + ("IS NULL" if value is None else "= ?")
        found, right = (db.execute(query % table, [] if value is None else [value]).fetchone() for table in (f"'{path}'", "copied"))
        assert found == right and right[0] > 0, (name, value, found, right)
        kind = want[name].type
        if value is not None and value == value and kind != pa.uuid():
            assert len(pq.read_table(path, columns=["id"], filters=pc.field(name) == pa.scalar(value, kind))) == right[0], (name, value)
