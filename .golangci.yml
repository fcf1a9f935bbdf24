version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, bodyclose, nilerr]
  settings:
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
