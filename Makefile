.PHONY: build dist run test race fuzz bench faults soak lint check

build: ## a static binary, ./parley
	CGO_ENABLED=0 go build -o parley ./cmd/parley

TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

dist: ## archives, Debian packages and checksums in ./dist; takes VERSION and TARGETS
	packaging/dist $(TARGETS)

run:
	go run ./cmd/parley

test:
	go test -timeout 30m ./...

race:
	go test -race -timeout 50m ./...

# A count, since Go 1.26 can report the end of a time as a failure.
FUZZTIME ?= 100000x
FUZZ ?= .

fuzz: ## each target whose name matches FUZZ, for FUZZTIME; a finding is saved under testdata/fuzz
	@grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9]+' . | grep -E '$(FUZZ)' | while IFS=': ' read -r file _ target; do \
		echo "$$target"; \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $(FUZZFLAGS) "$$(dirname "$$file")" || exit 1; \
	done

bench: ## Parley beside a bare relay; flags and scenarios go in ARGS
	@go run ./internal/bench $(ARGS)

KILLS ?= 200
NODES ?= 0
ROUNDS ?= $(if $(filter 0,$(NODES)),8,4)

faults: ## the long fault run, ROUNDS at a time; NODES=3 runs it on a cluster, and SEED=N repeats a plan
	go test ./cmd/parley -run 'TestFaults$$' -v -parallel $(ROUNDS) -timeout 3h -kills $(KILLS) -nodes $(NODES) -seed $(or $(SEED),$$(date +%s))

soak: ## 100,000 turns, watching memory and goroutines
	go test ./cmd/parley -run 'TestSoak$$' -v -timeout 2h -turns 100000

lint: ## needs golangci-lint on the PATH
	go vet ./...
	golangci-lint run ./...

check: ## all that CI runs; installs what is missing
	.ci/run
