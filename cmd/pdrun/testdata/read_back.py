"""Checks that pyarrow and DuckDB find the rows of edges.json in the files of a folder, with the right types."""
import datetime, decimal, json, os, sys, uuid

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

os.chdir(sys.argv[1])
# For each column: how to read its text, its type to pyarrow, and its type to DuckDB.
COLUMNS = {
    "id": (int, pa.uint64(), "UBIGINT"),
    "at": (lambda s: datetime.datetime.fromisoformat(s.replace("Z", "+00:00")), pa.timestamp("us", "UTC"), "TIMESTAMP WITH TIME ZONE"),
    "day": (datetime.date.fromisoformat, pa.date32(), "DATE"),
    "wide": (decimal.Decimal, pa.decimal128(18, 4), "DECIMAL(18,4)"),
    "narrow": (decimal.Decimal, pa.decimal128(9, 2), "DECIMAL(9,2)"),
    "key": (uuid.UUID, pa.uuid(), "UUID"),
    "tags": (list, pa.list_(pa.string()), "VARCHAR[]"),
    "note": (str, pa.string(), "VARCHAR"),
    "flag": (lambda s: s == "true", pa.bool_(), "BOOLEAN"),
    "small": (int, pa.int16(), "SMALLINT"),
}
with open("edges.json", encoding="utf-8") as f:
    EDGES = [{name: None if row.get(name) is None else c[0](row[name]) for name, c in COLUMNS.items()} for row in json.load(f)]


def same(got, want, where):
    assert got == want, f"{where}: got {got!r}, want {want!r}"


def check_rows(table, edges, where):
    rows = table.sort_by("id").to_pylist()
    same(len(rows), int(sys.argv[2]), where)
    for i, row in enumerate(rows):
        same(row, {**edges[i % len(edges)], "id": i}, where)


db = duckdb.connect(config={"autoinstall_known_extensions": False})
db.execute("SET arrow_lossless_conversion = true")


def check_duckdb(relation, edges, where):
    same(dict(zip(relation.columns, map(str, relation.types))), {name: c[2] for name, c in COLUMNS.items()}, where)
    check_rows(relation.to_arrow_table(), edges, where)


for name, edges, nullable in ("nulls", EDGES, True), ("whole", EDGES[:-1], False):
    arrow = pa.ipc.open_file(name + ".arrow").read_all()
    for where, table in (name + ".arrow", arrow), (name + ".parquet", pq.read_table(name + ".parquet")):
        table.validate(full=True)
        for field in table.schema:
            is_list = pa.types.is_list(field.type)
            same(pa.list_(field.type.value_type) if is_list else field.type, COLUMNS[field.name][1], where)
            same(field.nullable, nullable and field.name != "id", f"{where} {field.name}")
        check_rows(table, edges, where)
    check_duckdb(db.from_arrow(arrow), edges, name + ".arrow in DuckDB")
    check_duckdb(db.read_parquet(name + ".parquet"), edges, name + ".parquet in DuckDB")

# A filter finds its rows only if the row group's bounds are right.
for name, c in COLUMNS.items():
    for edge in EDGES[:-1]:
        if name not in ("id", "tags"):
            found = db.execute(f'SELECT count(*) FROM \'whole.parquet\' WHERE "{name}" = ?::{c[2]}', [str(edge[name])]).fetchall()[0]
            assert found[0] > 0, f"no {name} is {edge[name]}"

hive = ds.partitioning(pa.schema([("note", pa.string())]), flavor="hive")
check_rows(pq.read_table("folder.parquet", partitioning=hive), EDGES, "folder.parquet")
check_rows(ds.dataset("folder.arrow", format="arrow", partitioning=hive).to_table(), EDGES, "folder.arrow")
check_duckdb(db.read_parquet("folder.parquet/*/*", hive_partitioning=True), EDGES, "the folder in DuckDB")
