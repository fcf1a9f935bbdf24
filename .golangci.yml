version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, bodyclose, nilerr, depguard]
  settings:
    # A package may import only those above it in docs/architecture.md.
    depguard:
      rules:
        txt:
          files: ["**/internal/txt/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
        stats:
          files: ["**/internal/stats/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
        plots:
          files: ["**/internal/report/plots/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt]
        seeded:
          files: ["**/internal/seeded/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt]
        domain:
          files: ["**/internal/domain/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/seeded, userbench/scenarios/domains]
        scenarios:
          files: ["**/scenarios/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/seeded, userbench/internal/domain]
        env:
          files: ["**/env/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/seeded, userbench/internal/domain, userbench/scenarios]
        transcripts:
          files: ["**/transcripts/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/seeded, userbench/internal/domain, userbench/scenarios,
            userbench/env$]
        loss:
          files: ["**/internal/loss/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/domain, userbench/scenarios, userbench/env$,
            userbench/transcripts]
        llm:
          files: ["**/internal/llm/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/seeded, userbench/internal/domain, userbench/scenarios,
            userbench/env$, userbench/transcripts]
        offline:
          files: ["**/env/offline/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/seeded, userbench/internal/domain, userbench/scenarios,
            userbench/env$, userbench/transcripts, userbench/env/offline/internal]
        modeluser:
          files: ["**/env/modeluser/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/seeded, userbench/internal/domain, userbench/scenarios,
            userbench/env$, userbench/transcripts, userbench/internal/llm, userbench/env/offline]
        modes:
          files: ["**/internal/modes/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/seeded, userbench/internal/domain, userbench/scenarios,
            userbench/env$, userbench/transcripts, userbench/internal/llm, userbench/env/offline,
            userbench/env/modeluser]
        view:
          files: ["**/internal/view/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/seeded, userbench/internal/domain, userbench/scenarios,
            userbench/env$, userbench/transcripts, userbench/internal/llm, userbench/env/offline,
            userbench/env/modeluser, userbench/internal/modes, userbench/internal/loss]
        runner:
          files: ["**/internal/runner/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: userbench/}]
          allow: [userbench/internal/txt, userbench/internal/seeded, userbench/internal/domain, userbench/scenarios,
            userbench/env$, userbench/transcripts, userbench/internal/llm, userbench/env/offline,
            userbench/env/modeluser, userbench/internal/modes, userbench/internal/view]
        agent:
          files: ["**/internal/agent/*.go", "!$test"]
          deny: [{pkg: userbench/internal/judge}, {pkg: userbench/internal/report}, {pkg: userbench/internal/setup},
            {pkg: userbench/internal/batch}, {pkg: userbench/internal/study}, {pkg: userbench/internal/play},
            {pkg: userbench/internal/serve}, {pkg: userbench/tui}, {pkg: userbench/internal/cli}]
        judge:
          files: ["**/internal/judge/*.go", "!$test"]
          deny: [{pkg: userbench/internal/report}, {pkg: userbench/internal/setup}, {pkg: userbench/internal/batch},
            {pkg: userbench/internal/study}, {pkg: userbench/internal/play}, {pkg: userbench/internal/serve},
            {pkg: userbench/tui}, {pkg: userbench/internal/cli}]
        report:
          files: ["**/internal/report/*.go", "!$test"]
          deny: [{pkg: userbench/internal/setup}, {pkg: userbench/internal/batch}, {pkg: userbench/internal/study},
            {pkg: userbench/internal/play}, {pkg: userbench/internal/serve}, {pkg: userbench/tui},
            {pkg: userbench/internal/cli}]
        setup:
          files: ["**/internal/setup/*.go", "!$test"]
          deny: [{pkg: userbench/internal/batch}, {pkg: userbench/internal/study}, {pkg: userbench/internal/play},
            {pkg: userbench/internal/serve}, {pkg: userbench/tui}, {pkg: userbench/internal/cli}]
        batch:
          files: ["**/internal/batch/*.go", "!$test"]
          deny: [{pkg: userbench/internal/study}, {pkg: userbench/internal/play}, {pkg: userbench/internal/serve},
            {pkg: userbench/tui}, {pkg: userbench/internal/cli}]
        doctor:
          files: ["**/internal/doctor/*.go", "!$test"]
          deny: [{pkg: userbench/internal/study}, {pkg: userbench/internal/play}, {pkg: userbench/internal/serve},
            {pkg: userbench/tui}, {pkg: userbench/internal/cli}]
        study:
          files: ["**/internal/study/*.go", "**/internal/training/*.go", "!$test"]
          deny: [{pkg: userbench/internal/play}, {pkg: userbench/internal/serve}, {pkg: userbench/tui},
            {pkg: userbench/internal/cli}]
        play:
          files: ["**/internal/play/*.go", "!$test"]
          deny: [{pkg: userbench/internal/serve}, {pkg: userbench/tui}, {pkg: userbench/internal/cli}]
        serve:
          files: ["**/internal/serve/*.go", "!$test"]
          deny: [{pkg: userbench/tui}, {pkg: userbench/internal/cli}]
        tui:
          files: ["**/tui/*.go", "!$test"]
          deny: [{pkg: userbench/internal/cli}]
    errcheck:
      exclude-functions:
        # A failed write to the terminal has nowhere to be reported.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # Code that must not lose data checks Sync or Close itself.
        - (*os.File).Close
        - (io.Closer).Close
        - (io.ReadCloser).Close
  exclusions:
    rules:
      # Tests of the judge are full of mistyped questions.
      - path: _test\.go
        linters: [misspell]
formatters:
  enable: [gofmt]
