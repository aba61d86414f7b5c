version: "2"

run:
  tests: true

linters:
  default: standard
  disable:
    - govet # CI runs go vet itself
  enable:
    - asciicheck
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - testableexamples
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  exclusions:
    rules:
      # Examples defer Close and exit on errors, as those of the standard library do.
      - path: example_test\.go
        text: exitAfterDefer|`db\.Close` is not checked
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB"
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
    depguard:
      # Each rule lists the packages of this module that a folder may import.
      rules:
        lisp:
          list-mode: lax
          files: ["${base-path}/lisp/**", "!$test"]
          allow:
            - github.com/memlisp/memlisp/internal
            - github.com/memlisp/memlisp/lisp
          deny:
            - pkg: github.com/memlisp/memlisp
              desc: imports point one way; see docs/architecture.md
        shard:
          list-mode: lax
          files: ["${base-path}/shard/**", "!$test"]
          allow:
            - github.com/memlisp/memlisp/internal
            - github.com/memlisp/memlisp/shard
          deny:
            - pkg: github.com/memlisp/memlisp
              desc: imports point one way; see docs/architecture.md
        scan:
          list-mode: lax
          files: ["${base-path}/scan/**", "!$test"]
          allow:
            - github.com/memlisp/memlisp/internal
            - github.com/memlisp/memlisp/lisp
            - github.com/memlisp/memlisp/scan
            - github.com/memlisp/memlisp/shard
          deny:
            - pkg: github.com/memlisp/memlisp
              desc: imports point one way; see docs/architecture.md
        memo:
          list-mode: lax
          files: ["${base-path}/memo/**", "!$test"]
          allow:
            - github.com/memlisp/memlisp/internal
            - github.com/memlisp/memlisp/lisp
            - github.com/memlisp/memlisp/memo
            - github.com/memlisp/memlisp/shard
          deny:
            - pkg: github.com/memlisp/memlisp
              desc: imports point one way; see docs/architecture.md
        persist:
          list-mode: lax
          files: ["${base-path}/persist/**", "!$test"]
          allow:
            - github.com/memlisp/memlisp/internal
            - github.com/memlisp/memlisp/persist
            - github.com/memlisp/memlisp/shard
          deny:
            - pkg: github.com/memlisp/memlisp
              desc: imports point one way; see docs/architecture.md
        stdlib:
          list-mode: lax
          files: ["${base-path}/stdlib/**", "!$test"]
          allow:
            - github.com/memlisp/memlisp/lisp
            - github.com/memlisp/memlisp/stdlib
          deny:
            - pkg: github.com/memlisp/memlisp
              desc: imports point one way; see docs/architecture.md
        builtins:
          list-mode: lax
          files: ["${base-path}/builtins/**", "!$test"]
          allow:
            - github.com/memlisp/memlisp/builtins
            - github.com/memlisp/memlisp/internal
            - github.com/memlisp/memlisp/lisp
            - github.com/memlisp/memlisp/memo
            - github.com/memlisp/memlisp/persist
            - github.com/memlisp/memlisp/scan
            - github.com/memlisp/memlisp/shard
            - github.com/memlisp/memlisp/stdlib
          deny:
            - pkg: github.com/memlisp/memlisp
              desc: imports point one way; see docs/architecture.md
        cmd:
          list-mode: lax
          files: ["${base-path}/cmd/**", "!$test"]
          allow:
            - github.com/memlisp/memlisp$
            - github.com/memlisp/memlisp/cmd
            - github.com/memlisp/memlisp/internal
            - github.com/memlisp/memlisp/persist/parquet
          deny:
            - pkg: github.com/memlisp/memlisp
              desc: imports point one way; see docs/architecture.md
        examples:
          list-mode: lax
          files: ["${base-path}/examples/**"]
          allow:
            - github.com/memlisp/memlisp$
            - github.com/memlisp/memlisp/examples
            - github.com/memlisp/memlisp/persist/parquet
          deny:
            - pkg: github.com/memlisp/memlisp
              desc: imports point one way; see docs/architecture.md
        terminal:
          files: ["!${base-path}/cmd/**"]
          deny:
            - pkg: github.com/chzyer/readline
              desc: only the command links the line editor
        parquet:
          files: ["!${base-path}/persist/parquet/**", "!${base-path}/bench/**", "!$test"]
          deny:
            - pkg: github.com/parquet-go
              desc: only hosts that ask for Parquet link it

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
