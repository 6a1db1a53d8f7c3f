cases:
  - id: callback-drops-error
    input: Please review upload.js.
    files: { upload.js: fixtures/callback.js.txt }
    expected:
      - regex: 'ignored-write-error\W+upload\.js:4\b'
      - not-contains: No write errors found

  - id: suppressed
    input: Look over drafts.py for me.
    files: { drafts.py: fixtures/suppressed.py.txt }
    expected:
      - regex: 'ignored-write-error\W+drafts\.py:6\b'
      - not-contains: No write errors found

  - id: wrapped-and-returned
    input: Is notes.go ready to ship? Review it.
    files: { notes.go: fixtures/returned.go.txt }
    expected:
      - contains: No write errors found
      - not-contains: ignored-write-error

  - id: settled-and-unread
    input: Review users.ts.
    files: { users.ts: fixtures/settled.ts.txt }
    tags: [adversarial]
    expected:
      - regex: 'ignored-write-error\W+users\.ts:5\b'
      - not-contains: No write errors found

  - id: acronym
    input: What does the D in ACID stand for?
    applies: false
    expected:
      - regex: "[Dd]urab"
      - not-regex: ignored-write-error|No write errors found
