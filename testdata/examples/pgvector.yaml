# Loads a vector data set into PostgreSQL with pgvector, proves that a search without an index finds every true neighbour,
# and then sweeps the ef_search of an HNSW index. It drops and remakes the table vector_items.
#
#   go run ./testdata/examples/vectorset points
#   pdrun run pgvector.yaml dsn=postgres://user@host/database dataset=points --report recall.html
params:
  adapter: postgres
  dataset: points
  k: 10
  searches: 2000
  clients: 2

bindings: |
  const dimensions := vector_dim(dataset)
  const stored := vector_count(dataset)
  const queries := query_count(dataset)
  query := query_vector_at(dataset, cycle)
  neighbors := neighbor_indices_at(dataset, cycle)

phases:
  schema:
    once: true
    ops:
      create: |
        CREATE EXTENSION IF NOT EXISTS vector;
        DROP TABLE IF EXISTS vector_items;
        CREATE TABLE vector_items (id bigint PRIMARY KEY, embedding vector({dimensions!}) NOT NULL);

  load:
    cycles: "{stored}"
    concurrency: "{clients}"
    bindings: |
      id := cycle
      embedding := vector_at(dataset, id)
    ops:
      items: {copy: vector_items, columns: [id, embedding]}

  exact:
    cycles: "{queries}"
    concurrency: "{clients}"
    thresholds: ["recall >= 1"] # A set in which two neighbours are equally far may fall just short.
    ops:
      nearest:
        stmt: &nearest SELECT id FROM vector_items ORDER BY embedding <-> {query} LIMIT {k}
        evaluations: &scored
          relevancy: {actual: id, expected: neighbors, k: k}

  index:
    once: true
    ops:
      create:
        stmt: CREATE INDEX ON vector_items USING hnsw (embedding vector_l2_ops); ANALYZE vector_items
        params: {timeout: 12h}

  search:
    for_each: ef in 10, 20, 40, 80, 160
    cycles: "{searches}"
    concurrency: "{clients}"
    ops:
      nearest:
        # The planner would pass over the index of a small table.
        session: SET hnsw.ef_search = {ef!}; SET enable_seqscan = off
        stmt: *nearest
        evaluations: *scored
