.PHONY: build dist demo test test-fast test-live test-keycloak compat store-release simulate chaos bench lint

# Tools stay out of go.mod, since the Temporal server is particular about versions. Each is installed once.
CACHE := $(HOME)/.cache/callyard
GOLANGCI_LINT_VERSION := v2.15.0
APIDIFF_VERSION := v0.0.0-20260718201538-764159d718ef
OASDIFF_VERSION := v1.39.0
GOLANGCI_LINT := $(CACHE)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
APIDIFF := $(CACHE)/apidiff-$(APIDIFF_VERSION)-$(firstword $(shell go env GOVERSION))/apidiff
OASDIFF := $(CACHE)/oasdiff-$(OASDIFF_VERSION)/oasdiff
WITH_DIFF_TOOLS := CALLYARD_TEST_APIDIFF=$(APIDIFF) CALLYARD_TEST_OASDIFF=$(OASDIFF)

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
		cp -R LICENSE README.md CONTRIBUTING.md SECURITY.md docs deploy examples dist/$$name/; \
		git archive HEAD sdk | tar -C dist/$$name -xf -; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > SHA256SUMS

demo: build
	go build -o bin/ ./examples/demo
	bin/demo

# End-to-end tests run the built programs, which go test's cache knows nothing of.
test: $(APIDIFF) $(OASDIFF)
	$(WITH_DIFF_TOOLS) .ci/with-sdks go test -count=1 -timeout 45m -parallel 4 ./...

# Under -short, internal/testbed skips whatever would build a program or start PostgreSQL.
# Linking takes as long as the tests do, so the test programs are kept. Many tests wait, so more run than there are cores.
# They are named after their packages, so those with no tests are left out, whose names may be the same.
test-fast:
	go test -count=1 -short -vet=off -p 6 -ldflags '-s -w' -o bin/tests/ $$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./...)

# The part of make test that checks this build against the stored releases.
compat: $(APIDIFF) $(OASDIFF)
	$(WITH_DIFF_TOOLS) go test -count=1 -parallel 4 ./e2e ./internal/testbed/compat ./orchestration/internal/workflow -run 'OfEachRelease|TestStored'

store-release: $(APIDIFF)
	$(if $(RELEASE),,$(error name the release: make store-release RELEASE=v1.1.0))
	$(WITH_DIFF_TOOLS) go test -count=1 ./e2e -run 'TestStore$$' -store '$(RELEASE)'

# KEYS adds to the model's entry, as in KEYS='api: messages'.
test-live:
	go test -count=1 -timeout 35m -v ./e2e -run 'TestLive$$' -live -live.keys '$(KEYS)'

test-keycloak:
	$(if $(KEYCLOAK),,$(error name the folder of an unpacked Keycloak: make test-keycloak KEYCLOAK=~/keycloak-26.5.6))
	CALLYARD_TEST_KEYCLOAK=$$(cd $(KEYCLOAK) && pwd -P || echo missing) CALLYARD_TEST_NEEDS_BROWSER=1 CALLYARD_TEST_NEEDS_POSTGRES=1 \
		go test -count=1 -timeout 30m -v ./e2e -run 'AtKeycloak$$'

SEED ?= 1
simulate:
	go test ./orchestration/internal/lifecycle -run 'TestSimulation$$' -count=1 -v -tasks 100000 -seed $(SEED)

chaos:
	CALLYARD_TEST_NEEDS_POSTGRES=1 go test -count=1 -timeout 120m -v ./e2e -run Chaos -chaos.tasks 10000 -chaos.rounds 5 -chaos.seed $(SEED)

BENCH ?= .
bench:
	CALLYARD_TEST_NEEDS_POSTGRES=1 .ci/with-sdks go test -timeout 120m ./e2e -run '^$$' -bench '$(BENCH)' -benchtime 1x

lint: $(GOLANGCI_LINT)
	@unformatted=$$(find . -name node_modules -prune -o -name '*.go' -exec gofmt -l {} +); [ -z "$$unformatted" ] || { echo "gofmt would change:" $$unformatted; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run
	cd internal/testbed/benchtool/dbos && go vet . && $(GOLANGCI_LINT) run

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# It parses the standard library, so each version of Go builds its own.
$(APIDIFF):
	GOBIN=$(@D) go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)

$(OASDIFF):
	GOBIN=$(@D) go install github.com/oasdiff/oasdiff@$(OASDIFF_VERSION)
