version: "2"

linters:
  enable: [bodyclose, depguard, errorlint, forbidigo, gocritic, nolintlint, revive, unconvert, unparam]
  settings:
    # The rules need the types of package time, so its clock is forbidden by name.
    forbidigo:
      forbid:
        - {pattern: '^time\.(Now|Since|Until|After|AfterFunc|Sleep|Tick|NewTicker|NewTimer)$', msg: a rule is told the time}
        - {pattern: '^tracing\.(Begin|Start)$', msg: a rule is handed what draws random ids}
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
        model-sdks:
          files: ["!**/orchestration/internal/model/{gemini,messages}/**", "!$test"]
          deny:
            - {pkg: github.com/anthropics, desc: only its wire format uses a provider's SDK}
            - {pkg: google.golang.org/genai, desc: only its wire format uses a provider's SDK}
        contracts:
          list-mode: strict
          files: ["**/contracts/**"]
          allow: [$gostd, callyard.dev/callyard/contracts]
        pure-rules:
          list-mode: strict
          files:
            - "**/orchestration/internal/{activity,admission,builtin,call,definition,delivery,evaluation,lifecycle,need,playbook,recheck,round,sources,state,transcript,trigger,undo}/**"
            - "**/internal/{origin,policy}/**"
            - "**/orchestration/internal/model/*.go"
            - "!$test"
          # Listing what is allowed keeps out SQL, NATS and Temporal, and also every package of ours that uses them.
          allow:
            - bytes$
            - cmp$
            - context$
            - crypto/hmac$
            - crypto/sha256$
            - encoding/
            - errors$
            - fmt$
            - io$
            - iter$
            - maps$
            - math$
            - math/big$
            - math/bits$
            - net/textproto$
            - net/url$
            - regexp$
            - slices$
            - strconv$
            - strings$
            - sync$
            - sync/atomic$
            - time
            - unicode
            - github.com/robfig/cron/v3$
            - github.com/shopspring/decimal$
            - callyard.dev/callyard/contracts
            - callyard.dev/callyard/internal/argpath$
            - callyard.dev/callyard/internal/callbackurl$
            - callyard.dev/callyard/internal/configfile$
            - callyard.dev/callyard/internal/expr$
            - callyard.dev/callyard/internal/glob$
            - callyard.dev/callyard/internal/jsonx$
            - callyard.dev/callyard/internal/origin$
            - callyard.dev/callyard/internal/policy$
            - callyard.dev/callyard/internal/question$
            - callyard.dev/callyard/internal/schema$
            - callyard.dev/callyard/internal/text$
            - callyard.dev/callyard/orchestration/internal/tenancy$
            - callyard.dev/callyard/internal/toolnames$
            - callyard.dev/callyard/internal/toolrules$
            - callyard.dev/callyard/internal/tracing$
            - callyard.dev/callyard/internal/usage$
            - callyard.dev/callyard/internal/wholevalue$
            - callyard.dev/callyard/orchestration/internal/access$
            - callyard.dev/callyard/orchestration/internal/admission$
            - callyard.dev/callyard/orchestration/internal/builtin$
            - callyard.dev/callyard/orchestration/internal/call$
            - callyard.dev/callyard/orchestration/internal/definition$
            - callyard.dev/callyard/orchestration/internal/delivery$
            - callyard.dev/callyard/orchestration/internal/evaluation$
            - callyard.dev/callyard/orchestration/internal/link$
            - callyard.dev/callyard/orchestration/internal/model$
            - callyard.dev/callyard/orchestration/internal/model/fields$
            - callyard.dev/callyard/orchestration/internal/need$
            - callyard.dev/callyard/orchestration/internal/playbook$
            - callyard.dev/callyard/orchestration/internal/round$
            - callyard.dev/callyard/orchestration/internal/sources$
            - callyard.dev/callyard/orchestration/internal/state$
            - callyard.dev/callyard/orchestration/internal/transcript$
            - callyard.dev/callyard/orchestration/internal/trigger$
            - callyard.dev/callyard/orchestration/internal/undo$
        ways-in:
          files: ["**/orchestration/internal/{console,httpapi,httpkit,mcpapi,openaiapi,slack}/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: a way in asks task and query}
            - {pkg: callyard.dev/callyard/orchestration/internal/record, desc: a way in asks task and query}
            - {pkg: callyard.dev/callyard/orchestration/internal/commit, desc: a way in asks task and query}
            - {pkg: callyard.dev/callyard/orchestration/internal/lifecycle, desc: a way in holds no rules}
        below-the-commands:
          files: ["**/orchestration/internal/{catalog,dispatch,model,query,record,relay}/**", "!$test"]
          deny:
            - {pkg: callyard.dev/callyard/orchestration/internal/task, desc: the commands call these parts and not the reverse}
            - {pkg: callyard.dev/callyard/orchestration/internal/commit, desc: these parts change no task}
        light-programs:
          files: ["**/workers/**", "**/client/**", "**/internal/cli/**", "**/internal/eval/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: workers and clients reach no database}
            - {pkg: github.com/prometheus, desc: only the orchestrator has metrics}
            - {pkg: callyard.dev/callyard/orchestration, desc: workers and clients do not link the orchestrator}
            - {pkg: callyard.dev/callyard/internal/embedded, desc: workers and clients link no server}
            - {pkg: github.com/sashabaranov/go-openai, desc: workers and clients ask no model}
  exclusions:
    presets: [comments, std-error-handling]
    rules:
      - {path: _test\.go, linters: [bodyclose]}
      - {path: _test\.go, linters: [forbidigo]}
      - path-except: internal/((activity|admission|builtin|call|definition|delivery|evaluation|lifecycle|need|playbook|policy|recheck|round|sources|state|transcript|trigger)/|model/[^/]+$)
        linters: [forbidigo]
      # It does not see that an Input fixes the signature, and takes an empty struct for nil.
      - {path: internal/(call|lifecycle)/, text: is always nil, linters: [unparam]}

formatters:
  enable: [gci]
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-same-issues: 0
