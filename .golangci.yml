version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - depguard
    - errorlint
    - funlen
    - gochecknoinits
    - gocognit
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    funlen: {lines: 70, statements: 45}
    gocognit: {min-complexity: 22}
    nolintlint: {require-explanation: true, require-specific: true}
    errcheck:
      check-type-assertions: true
    # The import table of docs/architecture.md. A name that ends in $ leaves out its subpackages.
    # A test may also use the test kits and the real store, so the table binds the product's files.
    depguard:
      rules:
        leaves:
          list-mode: lax
          files: ["**/scope/*.go", "**/scope/internal/**.go", "**/identity/*.go", "**/heartbeat/*.go", "**/agents/llm/*.go", "!$test"]
          allow: [parley/internal/textfile$, parley/scope/internal/]
          deny: &ours
            - {pkg: parley/, desc: "imports go one way: see docs/architecture.md"}
        textfile:
          list-mode: lax
          files: ["**/internal/textfile/*.go", "**/internal/mask/*.go", "**/internal/words/*.go"]
          deny: *ours
        sandbox-and-drive:
          list-mode: lax
          files: ["**/scope/*/**.go", "!$test"]
          allow: [parley/scope$, parley/scope/internal/, parley/internal/mask$]
          deny: *ours
        channels:
          list-mode: lax
          files: ["**/channels/*.go", "**/channels/**/*.go", "!$test"]
          allow: [parley/channels$, parley/channels/dial$, parley/channels/internal/]
          deny: *ours
        providers:
          list-mode: lax
          files: ["**/agents/llm/*/**.go", "!$test"]
          allow: [parley/agents/llm$, parley/agents/llm/internal/]
          deny: *ours
        session-and-tools:
          list-mode: lax
          files: ["**/agents/session/**.go", "**/agents/tools/**.go", "!$test"]
          allow:
            - parley/agents/llm$
            - parley/agents/tools$
            - parley/agents/tools/document$
            - parley/agents/tools/internal/
            - parley/agents/tools/mcp/oauth$
            - parley/internal/textfile$
            - parley/internal/words$
            - parley/scope$
          deny: *ours
        knowledge:
          list-mode: lax
          files: ["**/agents/knowledge/**.go", "!$test"]
          allow: [parley/agents/knowledge/internal/, parley/agents/tools/document$, parley/internal/textfile$, parley/internal/words$]
          deny: *ours
        agents:
          list-mode: lax
          files: ["**/agents/*.go", "!$test"]
          allow: [parley/agents/session$, parley/agents/tools$, parley/agents/llm$, parley/scope$, parley/identity$, parley/internal/mask$]
          deny: *ours
        router:
          list-mode: lax
          files: ["**/agents/router/**.go", "!$test"]
          allow:
            - parley/agents$
            - parley/agents/knowledge$
            - parley/agents/llm$
            - parley/agents/router/
            - parley/agents/session$
            - parley/agents/tools$
            - parley/agents/tools/document$
            - parley/agents/tools/mcp/oauth$
            - parley/agents/tools/memory$
            - parley/channels$
            - parley/heartbeat$
            - parley/identity$
            - parley/internal/mask$
            - parley/internal/words$
            - parley/internal/textfile$
            - parley/scope$
          deny: *ours
        router-parts:
          list-mode: lax
          files: ["**/agents/router/*/**.go", "!$test"]
          deny: [{pkg: parley/agents/router$, desc: a part knows nothing of the router}]
        sql:
          list-mode: lax
          files: ["$all", "!**/internal/store/**"]
          deny:
            - {pkg: database/sql, desc: SQL lives in internal/store}
            - {pkg: modernc.org/sqlite, desc: SQL lives in internal/store}
            - {pkg: zombiezen.com/go/sqlite, desc: SQL lives in internal/store}
        drive-sdks:
          list-mode: lax
          files: ["$all", "!**/scope/drive/**", "!**/internal/drivetest/**"]
          deny:
            - {pkg: github.com/minio/, desc: S3 and Redis stay in scope/drive}
            - {pkg: github.com/gomodule/redigo/, desc: S3 and Redis stay in scope/drive}
        telegram-sdk:
          list-mode: lax
          files: ["$all", "!**/channels/telegram/**"]
          deny: [{pkg: github.com/go-telegram-bot-api/, desc: each SDK stays in its adapter}]
        discord-sdk:
          list-mode: lax
          files: ["$all", "!**/channels/discord/**"]
          deny: [{pkg: github.com/bwmarrin/discordgo, desc: each SDK stays in its adapter}]
        slack-sdk:
          list-mode: lax
          files: ["$all", "!**/channels/slack/**"]
          deny: [{pkg: github.com/slack-go/, desc: each SDK stays in its adapter}]
        openai-sdk:
          list-mode: lax
          files: ["$all", "!**/agents/llm/openai/**"]
          deny: [{pkg: github.com/openai/, desc: each SDK stays in its provider}]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
