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
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
