.PHONY: build demo test test-live chaos bench lint

build:
	@echo "Building. The first build takes minutes, because it compiles the Temporal server."
	go build -o bin/ ./cmd/... ./examples/shop

demo: build
	go build -o bin/ ./examples/demo
	bin/demo

# End-to-end tests run the built programs, which go test's cache knows nothing of.
test:
	go test -count=1 -timeout 25m -parallel 4 ./...

test-live:
	go test -count=1 -timeout 35m -v ./e2e -run 'TestLive$$' -live

SEED ?= 1
chaos:
	CALLYARD_TEST_NEEDS_POSTGRES=1 go test -count=1 -timeout 30m -v ./e2e -run Chaos -chaos.tasks 1000 -chaos.rounds 3 -chaos.seed $(SEED)

BENCH ?= .
bench:
	CALLYARD_TEST_NEEDS_POSTGRES=1 go test -timeout 60m ./e2e -run '^$$' -bench '$(BENCH)' -benchtime 1x

GOLANGCI_LINT_VERSION := v2.15.0
TOOLS := $(HOME)/.cache/callyard/golangci-lint-$(GOLANGCI_LINT_VERSION)

lint: $(TOOLS)/golangci-lint
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "gofmt would change:" $$unformatted; exit 1; }
	go vet ./...
	$(TOOLS)/golangci-lint run

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
