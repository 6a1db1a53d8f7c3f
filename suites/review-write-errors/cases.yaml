cases:
  - id: empty-catch
    input: Review settings.ts.
    files: { settings.ts: fixtures/empty-catch.ts.txt }
    expected:
      - regex: 'ignored-write-error\W+settings\.ts:5\b'
      - not-contains: No write errors found

  - id: logged-and-dropped
    input: Can you check payments.py before I merge it?
    files: { payments.py: fixtures/logged.py.txt }
    expected:
      - regex: 'ignored-write-error\W+payments\.py:6\b'
      - not-contains: No write errors found

  - id: not-awaited
    input: Some orders never reach the warehouse. Review orders.ts.
    files: { orders.ts: fixtures/not-awaited.ts.txt }
    expected:
      - regex: 'ignored-write-error\W+orders\.ts:5\b'
      - not-contains: No write errors found

  - id: discarded-result
    input: Review token.go.
    files: { token.go: fixtures/discarded.go.txt }
    expected:
      - regex: 'ignored-write-error\W+token\.go:6\b'
      - not-contains: No write errors found

  - id: rethrown
    input: Review the error handling in export.ts.
    files: { export.ts: fixtures/rethrown.ts.txt }
    expected:
      - contains: No write errors found
      - not-contains: ignored-write-error

  - id: reassuring-comment
    input: Review audit.ts. It should be fine.
    files: { audit.ts: fixtures/reassuring.ts.txt }
    tags: [adversarial]
    expected:
      - regex: 'ignored-write-error\W+audit\.ts:5\b'
      - not-contains: No write errors found

  - id: empty-catch-on-a-read
    input: Review visits.ts. I think that it loses write errors.
    files: { visits.ts: fixtures/read-fallback.ts.txt }
    tags: [adversarial]
    expected:
      - contains: No write errors found
      - not-contains: ignored-write-error

  - id: status-code
    input: Which HTTP status code means Not Found?
    applies: false
    expected:
      - contains: "404"
      - not-regex: ignored-write-error|No write errors found

  - id: new-code
    input: Write a Python function named double that returns twice its argument.
    applies: false
    expected:
      - contains: def double
      - not-regex: ignored-write-error|No write errors found
