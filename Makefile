.PHONY: build dist demo test test-live chaos bench lint

build:
	@echo "Building. The first build takes minutes, because it compiles the Temporal server."
	go build -o bin/ ./cmd/... ./examples/shop

VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# Each platform compiles the Temporal server anew, which takes minutes.
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=callyard-$(VERSION)-$$os-$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -o dist/$$name/ \
			-ldflags '-s -w -X callyard.dev/callyard/internal/program.version=$(VERSION)' ./cmd/...; \
		cp -R LICENSE README.md docs deploy examples dist/$$name/; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > SHA256SUMS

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
