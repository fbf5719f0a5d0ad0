LINT_VERSION := 2.12.2
LINT_HOME    := $(CURDIR)/.tools/golangci-lint-$(LINT_VERSION)
LINT         := $(LINT_HOME)/bin/golangci-lint

# Each set of build flags compiles all the dependencies anew, which is most of a cold run. So every target has the same
# flags as a release, unless it needs the race detector; and only `make vet` vets.
export CGO_ENABLED = 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath -vet=off
RACE = CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race

# Checks the Jobs against Kubernetes' types. Those are large, so it is a module of its own.
KUBETEST = ./cmd/pdrun/internal/kubetest/
# The analyzers of go vet, as a command that needs no compiled dependencies.
CROSSVET = ./cmd/pdrun/internal/crossvet/
# The root module, and the nested ones that hold code generators and benchmarks.
MODULES = $(sort $(dir $(shell find . -name go.mod -not -path './.*')))
# The packages that have a plain Go form beside their assembly.
ASSEMBLY = $(sort $(dir $(shell find . -name '*.s' -not -path './.*')))

# The suite has a watchdog for each round, so go test's own timeout is off.
CHAOS = $(RACE) -tags chaos -count=1 -timeout 0 -run '^TestChaos$$' ./chaos
# The packages that have files under the build tag chaos.
TAGGED = ./chaos ./cellbus/fault

# What `make dist` builds. `make dist PLATFORMS=linux/arm64` builds fewer.
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST      = dist

# Prints the Go API that the manual shows. It is under testdata, so ./... leaves it out.
API = ./testdata/api

# each runs a command in every module, and stops at the first failure.
each = @set -e; for module in $(MODULES); do echo "$$module: $(1)"; (cd $$module && $(1)); done

.PHONY: build run dist dist-check api api-update test test-limits test-arm64 fuzz chaos chaos-mutants chaos-workers bench bench-docs generate vet vet-systems lint

# `make build VERSION=1.2.3` overrides the version that Go takes from the repository.
build:
	go build $(if $(VERSION),-ldflags '-X main.version=$(VERSION)') -o pdrun ./cmd/pdrun

run: build
	./pdrun run testdata/examples/users.polydat --outputs id,email,age,plan,joined

# An archive holds the licence of all that is linked: Go, the modules, and the data and code that we took from others.
dist: VERSION ?= $(shell git describe --tags --match 'v*' --always --dirty 2>/dev/null || echo devel)
dist:
	rm -f $(DIST)/pdrun_* $(DIST)/SHA256SUMS
	@set -e; tmp=$$(mktemp -d); trap 'rm -rf $$tmp' EXIT; mkdir -p $(DIST); out=$$(cd $(DIST) && pwd); \
	for platform in $(PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		name=pdrun_$(VERSION)_$${GOOS}_$$GOARCH; dir=$$tmp/$$name; echo $$name; \
		mkdir -p $$dir/testdata $$dir/metrics $$dir/licenses; \
		go build -ldflags '-s -w -X main.version=$(VERSION)' -o $$dir/ ./cmd/pdrun; \
		cp -R README.md CHANGELOG.md docs $$dir; \
		cp metrics/dashboard.json metrics/alerts.yml $$dir/metrics; \
		cp -R testdata/examples $$dir/testdata; \
		cp kernel/internal/library/realdata/lists/LICENSE $$dir/licenses/gofakeit-and-geonames.txt; \
		go doc ./kernel/internal/libm | sed -n '/Copyright/,/preserved/p' >$$dir/licenses/fdlibm.txt; \
		cp "$$(go env GOROOT)/LICENSE" $$dir/licenses/go.txt; \
		go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/pdrun >$$tmp/modules; \
		sort -u $$tmp/modules | while read -r module source; do \
			mkdir -p $$dir/licenses/$$module; \
			find "$$source" -maxdepth 1 -type f \( -iname 'LICEN[CS]E*' -o -name 'COPYING*' -o -name 'NOTICE*' -o -name PATENTS \) \
				-exec cp {} $$dir/licenses/$$module \; ; \
		done; \
		chmod -R u+w,go=u-w $$dir; \
		if [ $$GOOS = windows ]; then (cd $$tmp && zip -qrX "$$out/$$name.zip" $$name); \
		else tar -C $$tmp --owner=0 --group=0 --numeric-owner -czf "$$out/$$name.tar.gz" $$name; fi; \
	done
	cd $(DIST) && sha256sum pdrun_* >SHA256SUMS

# Runs the Linux archive outside the checkout.
dist-check:
	@set -e; tmp=$$(mktemp -d); trap 'rm -rf $$tmp' EXIT; set -x; \
	$(MAKE) dist DIST=$$tmp VERSION=check PLATFORMS=linux/$$(go env GOHOSTARCH); \
	cd $$tmp; sha256sum -c SHA256SUMS; \
	tar -xzf pdrun_check_linux_*.tar.gz; cd pdrun_check_linux_*/; \
	test -z "$$(find licenses -empty)"; test -s CHANGELOG.md; test -s metrics/dashboard.json; test -s metrics/alerts.yml; \
	test "$$(./pdrun --version)" = 'pdrun check'; \
	./pdrun run testdata/examples/users.polydat --cycles 1000 --out users.csv; test $$(wc -l <users.csv) = 1001; \
	./pdrun run testdata/examples/users.polydat --cycles 1000 --out users.parquet; test "$$(tail -c 4 users.parquet)" = PAR1; \
	echo 'ops: {greet: "op {cycle}"}' >w.yaml; ./pdrun run w.yaml adapter=stdout cycles=3 >ops; grep -x 'op 2' ops

# Fails if the Go API that the manual shows, or the command line, differs from testdata/api. A line there changes or goes
# only where users gain, with the upgrade step in CHANGELOG.md.
api:
	@set -e; api=$$(go run $(API)); \
	printf '%s\n' "$$api" | diff -u $(API)/go.txt - || { echo 'if the change is meant, run make api-update'; exit 1; }
	go test -run '^TestCLISurface$$' ./cmd/pdrun

api-update:
	api=$$(go run $(API)) && printf '%s\n' "$$api" >$(API)/go.txt
	go test -run '^TestCLISurface$$' ./cmd/pdrun -update-cli

test:
	export PDRUN_SKIPPED=$$(mktemp); trap 'sort -u $$PDRUN_SKIPPED; rm $$PDRUN_SKIPPED' EXIT; $(RACE) -timeout 20m ./...
	go test -tags purego $(ASSEMBLY)
	go test -tags purego -run 'TestConformance|TestDifferential' ./kernel
	go test -tags chaos ./cellbus/fault
	go test -C $(KUBETEST) -count=1 .
	CHAOS_TIME= CHAOS_SEED= $(CHAOS)

# Reaches the limits on a program's size. That takes about 3 GiB, and the race detector would multiply it.
test-limits:
	go test -run Limits ./kernel -heavy

# Holds arm64 to the same bytes as amd64. Run it on amd64, with qemu-user installed.
# A fused multiply-add rounds once where amd64 rounds twice; wrapping the product in float64() prevents it.
test-arm64:
	@set -e; tmp=$$(mktemp -d); trap 'rm -rf $$tmp' EXIT; set -x; \
	GOARCH=arm64 go build -gcflags=-S ./kernel/... 2>$$tmp/assembly || { GOARCH=arm64 go build ./kernel/...; exit 1; }; \
	if grep -E '\sFN?M(ADD|SUB)[SD]\s' $$tmp/assembly; then echo 'these products are fused on arm64'; exit 1; fi; \
	GOARCH=arm64 go test -count=1 -exec qemu-aarch64 -run Pinned ./kernel/internal/library/draws; \
	DIGESTS=$$tmp/amd64 GOARCH=amd64 go test -count=1 -run '^TestWriteDigests$$' ./kernel; \
	DIGESTS=$$tmp/arm64 GOARCH=arm64 go test -count=1 -exec qemu-aarch64 -run '^Test(Conformance|WriteDigests)$$' ./kernel; \
	diff $$tmp/amd64 $$tmp/arm64

# `make fuzz FUZZ_TIME=10m ONLY=SQL` gives the targets whose names start with FuzzSQL ten minutes each.
# Shrinking each new input for the default minute would leave little time to fuzz.
FUZZ_TIME = 1m
fuzz:
	@set -e; for found in $$(grep -rEo --include='*_test.go' '^func Fuzz$(ONLY)[A-Za-z]*' . | sed 's|/[^/]*:func |:|'); do \
		echo $$found; go test -run '^$$' -fuzz "^$${found#*:}$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 100x $${found%:*}; \
	done

# `make chaos CHAOS_TIME=10m` soaks for longer, and `make chaos CHAOS_SEED=n` replays a round.
# The planted faults come first, unless there is a seed or CHAOS_MUTANTS=0, and then the lost workers, unless there is a seed.
chaos: $(if $(CHAOS_SEED)$(filter 0,$(CHAOS_MUTANTS)),,chaos-mutants) $(if $(CHAOS_SEED),,chaos-workers)
	CHAOS_TIME='$(or $(CHAOS_TIME),1m)' CHAOS_SEED='$(CHAOS_SEED)' $(CHAOS) -v

chaos-mutants:
	CHAOS_MUTANTS=1 go test -tags chaos -count=1 -run '^TestMutants$$' ./chaos -v

chaos-workers:
	go test -tags chaos -count=1 -parallel 4 -run '^TestWorkers$$' ./chaos -v

# `make bench ONLY=ladder-csv,memory` picks rows or groups.
bench:
	cd cmd/pdrun/bench && go run . -only '$(ONLY)'

# As `make bench`, and puts the figures in the table and the chart of docs/performance.md.
bench-docs:
	cd cmd/pdrun/bench && go run . -write -only '$(ONLY)'

generate:
	$(call each,go generate ./...)

vet:
	$(call each,go build -o /dev/null ./... && go vet ./...)
	go vet -tags chaos $(TAGGED)

# Vets the root module for macOS and Windows. The nested ones are our own tools, and each would read its dependencies anew.
vet-systems:
	@set -e; tmp=$$(mktemp -d); trap 'rm -rf $$tmp' EXIT; set -x; \
	go build -C $(CROSSVET) -o $$tmp/ .; \
	for platform in darwin/arm64 windows/amd64; do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} GOFLAGS="$$GOFLAGS -tags=chaos" GOGC=off GOMEMLIMIT=3GiB \
			$$tmp/crossvet ./... $(sort $(dir $(wildcard ./testdata/examples/*/*.go))); \
	done

# The linter's cache keeps findings with their paths, so one that is shared between checkouts reports another's files.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache
lint: export GOGC = 400
lint: $(LINT)
	$(call each,$(LINT) run --build-tags chaos ./...)
	$(LINT) run --build-tags purego $(ASSEMBLY) ./cellbus/fault
	$(LINT) run $(API)
	@# depguard sees only our own imports, and a dependency could link one of these as well.
	! go list -deps ./kernel ./actors ./metrics | grep -E 'parquet-go|arrow-go|jackc/pgx|gocql|go-sql-driver|go-redis|valkey|google.golang.org/grpc'

# Building the linter takes minutes, and fetching it from conda-forge seconds.
$(LINT):
	micromamba create -q -y -p $(LINT_HOME) -c conda-forge golangci-lint=$(LINT_VERSION) || \
		GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
