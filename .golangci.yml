version: "2"

run:
  relative-path-mode: cfg
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable:
        - float-compare # Floats are meant to be the same bits everywhere.
        - require-error # Table tests go on after a wrong error.
    # Imports point one way: cellbus, kernel, scopetree, fiber, actors, metrics, then cmd and chaos.
    # In a lax list the longest matching prefix wins, so each rule denies the module and allows the layers beneath.
    depguard:
      rules:
        cellbus:
          list-mode: lax
          files: ["${config-path}/cellbus/**"]
          allow: [github.com/pdrun/pdrun/cellbus]
          deny: &upward
            - pkg: github.com/pdrun/pdrun
              desc: a layer imports only the layers beneath it
        kernel:
          list-mode: lax
          files: ["${config-path}/kernel/**"]
          allow: [github.com/pdrun/pdrun/cellbus, github.com/pdrun/pdrun/kernel]
          deny: *upward
        scopetree:
          list-mode: lax
          files: ["${config-path}/scopetree/**"]
          allow: [github.com/pdrun/pdrun/cellbus, github.com/pdrun/pdrun/kernel, github.com/pdrun/pdrun/scopetree]
          deny: *upward
        fiber:
          list-mode: lax
          files: ["${config-path}/fiber/**"]
          allow:
            - github.com/pdrun/pdrun/cellbus
            - github.com/pdrun/pdrun/kernel
            - github.com/pdrun/pdrun/scopetree
            - github.com/pdrun/pdrun/fiber
          deny: *upward
        actors:
          files: ["${config-path}/actors/**"]
          deny:
            - pkg: github.com/pdrun/pdrun/metrics
              desc: a layer imports only the layers beneath it
        tops:
          files: ["!${config-path}/cmd/**", "!${config-path}/chaos/**"]
          deny:
            - pkg: github.com/pdrun/pdrun/cmd
              desc: nothing imports the command
            - pkg: github.com/pdrun/pdrun/chaos
              desc: only the command imports chaos
        protoactor:
          files: ["!${config-path}/actors/**"]
          deny:
            - pkg: github.com/asynkron/protoactor-go
              desc: only actors/ imports protoactor
        # Parquet, Arrow, each database and gRPC stay in one leaf, so that only a program that plugs the leaf in links them.
        leaves:
          files: ["!${config-path}/cmd/**", "!$test"]
          deny:
            - pkg: github.com/pdrun/pdrun/fiber/emit/parquet$
              desc: &leaf only the command plugs in a leaf
            - pkg: github.com/pdrun/pdrun/fiber/emit/arrow$
              desc: *leaf
            - pkg: github.com/pdrun/pdrun/fiber/driver/cql$
              desc: *leaf
            - pkg: github.com/pdrun/pdrun/fiber/driver/mysql$
              desc: *leaf
            - pkg: github.com/pdrun/pdrun/fiber/driver/postgres$
              desc: *leaf
            - pkg: github.com/pdrun/pdrun/fiber/driver/postgres/pgimport$
              desc: *leaf
            - pkg: github.com/pdrun/pdrun/actors/dbload$
              desc: *leaf
            - pkg: github.com/pdrun/pdrun/fiber/driver/redis$
              desc: *leaf
            - pkg: github.com/pdrun/pdrun/actors/remote$
              desc: *leaf
        parquet:
          files: ["!${config-path}/fiber/emit/parquet/**", "!${config-path}/cmd/pdrun/bench/**", "!$test"]
          deny:
            - pkg: github.com/parquet-go
              desc: only fiber/emit/parquet imports Parquet
        arrow:
          files: ["!${config-path}/fiber/emit/arrow/**", "!$test"]
          deny:
            - pkg: github.com/apache/arrow-go
              desc: only fiber/emit/arrow imports Arrow
        postgres:
          files: ["!${config-path}/fiber/driver/postgres/**", "!${config-path}/cmd/pdrun/bench/**", "!$test"]
          deny:
            - pkg: github.com/jackc
              desc: only fiber/driver/postgres imports PostgreSQL
        cassandra:
          files: ["!${config-path}/fiber/driver/cql/**", "!${config-path}/cmd/pdrun/bench/**", "!$test"]
          deny:
            - pkg: github.com/apache/cassandra-gocql-driver
              desc: only fiber/driver/cql imports Cassandra's library
        mysql:
          files: ["!${config-path}/fiber/driver/mysql/**", "!$test"]
          deny:
            - pkg: github.com/go-sql-driver
              desc: only fiber/driver/mysql imports MySQL's library
        redis:
          files: ["!${config-path}/fiber/driver/redis/**", "!$test"]
          deny:
            - pkg: github.com/redis
              desc: only fiber/driver/redis imports Redis
        grpc:
          files: ["!${config-path}/actors/remote/**", "!$test"]
          deny:
            - pkg: google.golang.org/grpc
              desc: &grpc only actors/remote imports gRPC
            - pkg: github.com/asynkron/protoactor-go/remote
              desc: *grpc
            - pkg: github.com/asynkron/protoactor-go/cluster
              desc: *grpc
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
