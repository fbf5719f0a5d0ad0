LINT_VERSION := v2.15.0
LINT         := $(CURDIR)/.tools/golangci-lint-$(LINT_VERSION)/golangci-lint

# The root module, and the nested ones that hold code generators and benchmarks.
MODULES = $(sort $(dir $(shell find . -name go.mod -not -path './.*')))
# The packages that have a plain Go form beside their assembly.
ASSEMBLY = $(sort $(dir $(shell find . -name '*.s' -not -path './.*')))

# The suite has a watchdog for each round, so go test's own timeout is off.
CHAOS = go test -race -tags chaos -count=1 -timeout 0 -run '^TestChaos$$' ./chaos
# The packages that have files under the build tag chaos.
TAGGED = ./chaos ./cellbus/fault

# each runs a command in every module, and stops at the first failure.
each = @set -e; for module in $(MODULES); do echo "$$module: $(1)"; (cd $$module && $(1)); done

.PHONY: build run test test-arm64 chaos chaos-mutants chaos-workers bench bench-docs generate vet lint

# `make build VERSION=1.2.3` overrides the version that Go takes from the repository.
build:
	CGO_ENABLED=0 go build $(if $(VERSION),-ldflags '-X main.version=$(VERSION)') -o pdrun ./cmd/pdrun

run: build
	./pdrun run testdata/examples/users.polydat --outputs id,email,age,plan,joined

test:
	go test -race ./...
	go test -tags purego $(ASSEMBLY)
	go test -tags purego -run 'TestConformance|TestDifferential' ./kernel
	CHAOS_TIME= CHAOS_SEED= $(CHAOS)

# Holds arm64 to the same bytes as amd64. Run it on amd64, with qemu-user installed.
# A fused multiply-add rounds once where amd64 rounds twice; wrapping the product in float64() prevents it.
test-arm64:
	@set -e; tmp=$$(mktemp -d); trap 'rm -rf $$tmp' EXIT; set -x; \
	GOARCH=arm64 go build -gcflags=-S ./kernel/... 2>$$tmp/assembly || { GOARCH=arm64 go build ./kernel/...; exit 1; }; \
	if grep -E '\sFN?M(ADD|SUB)[SD]\s' $$tmp/assembly; then echo 'these products are fused on arm64'; exit 1; fi; \
	DIGESTS=$$tmp/amd64 GOARCH=amd64 go test -count=1 -run '^TestWriteDigests$$' ./kernel; \
	DIGESTS=$$tmp/arm64 GOARCH=arm64 go test -count=1 -exec qemu-aarch64 -run '^Test(Conformance|WriteDigests)$$' ./kernel; \
	diff $$tmp/amd64 $$tmp/arm64

# `make chaos CHAOS_TIME=10m` soaks for longer, and `make chaos CHAOS_SEED=n` replays a round.
# The planted faults come first, unless there is a seed or CHAOS_MUTANTS=0, and then the lost workers, unless there is a seed.
chaos: $(if $(CHAOS_SEED)$(filter 0,$(CHAOS_MUTANTS)),,chaos-mutants) $(if $(CHAOS_SEED),,chaos-workers)
	CHAOS_TIME='$(or $(CHAOS_TIME),1m)' CHAOS_SEED='$(CHAOS_SEED)' $(CHAOS) -v

chaos-mutants:
	CHAOS_MUTANTS=1 go test -tags chaos -count=1 -run '^TestMutants$$' ./chaos -v

chaos-workers:
	go test -tags chaos -count=1 -run '^TestWorkers$$' ./chaos -v

# `make bench ONLY=ladder-csv,memory` picks rows or groups.
bench:
	cd cmd/pdrun/bench && go run . -only '$(ONLY)'

# Runs every row, then rewrites the table and the chart of docs/performance.md.
bench-docs:
	cd cmd/pdrun/bench && go run . -write

generate:
	$(call each,go generate ./...)

vet:
	$(call each,go build -o /dev/null ./... && go vet ./...)
	GOARCH=arm64 go vet ./...
	go vet -tags chaos $(TAGGED)

lint: $(LINT)
	$(call each,$(LINT) run ./...)
	$(LINT) run --build-tags purego $(ASSEMBLY)
	$(LINT) run --build-tags chaos $(TAGGED)

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
