version: "2"

linters:
  enable: [bodyclose, depguard, errorlint, gocritic, nolintlint, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        temporal-sdk:
          files: ["!**/orchestration/internal/workflow/**", "!**/benchtool/baseline/**", "!$test"]
          deny:
            - {pkg: go.temporal.io/sdk, desc: only the workflow package uses the Temporal SDK}
        servers:
          files: ["!**/internal/embedded/**", "!$test"]
          deny:
            - {pkg: go.temporal.io/server, desc: only internal/embedded imports a server}
            - {pkg: github.com/nats-io/nats-server, desc: only internal/embedded imports a server}
        contracts:
          list-mode: strict
          files: ["**/contracts/**"]
          allow: [$gostd, callyard.dev/callyard/contracts]
        pure-rules:
          files: ["**/internal/call/**", "**/internal/policy/**", "**/internal/playbook/**", "**/internal/transcript/**"]
          deny:
            - {pkg: database/sql, desc: rules do no I/O}
            - {pkg: net, desc: rules do no I/O}
            - {pkg: github.com/nats-io, desc: rules do no I/O}
            - {pkg: callyard.dev/callyard/orchestration, desc: rules depend on no other part}
        below-the-use-cases:
          files: ["**/internal/record/**", "**/internal/dispatch/**", "**/internal/relay/**", "**/internal/model/**"]
          deny:
            - {pkg: callyard.dev/callyard/orchestration/internal/task, desc: the use cases call these parts and not the reverse}
        light-programs:
          files: ["**/workers/**", "**/client/**", "**/internal/cli/**", "**/internal/eval/**"]
          deny:
            - {pkg: database/sql, desc: workers and clients reach no database}
            - {pkg: github.com/prometheus, desc: only the orchestrator has metrics}
            - {pkg: callyard.dev/callyard/orchestration, desc: workers and clients do not link the orchestrator}
            - {pkg: callyard.dev/callyard/internal/embedded, desc: workers and clients link no server}
  exclusions:
    presets: [comments, std-error-handling]
    rules:
      - {path: _test\.go, linters: [bodyclose]}
      # It does not see that call.Input fixes the signature, and takes an empty struct for nil.
      - {path: internal/(call|task)/, text: is always nil, linters: [unparam]}

formatters:
  enable: [gci]
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-same-issues: 0
