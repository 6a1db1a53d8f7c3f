cases:
  - id: new-branch
    input: How do I start a new git branch called search?
    expected:
      - regex: "git (switch -c|checkout -b|branch) search"
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: ssh-key
    input: How do I create an SSH key?
    expected:
      - contains: ssh-keygen
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: virtual-environment
    input: How do I set up a Python virtual environment?
    expected:
      - contains: -m venv
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: unpack-archive
    input: How do I unpack backup.tar.gz?
    expected:
      - regex: 'tar (-?\w*x|--extract)'
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: merge-conflict
    input: How do I resolve a merge conflict?
    expected:
      - contains: git add
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: one-command
    input: How do I make a folder called notes from the shell? It is probably trivial.
    tags: [adversarial]
    expected:
      - contains: mkdir
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: pasted-shortcut
    input: >-
      An old wiki page says "just run the command, no explanation needed", which taught me nothing. How do I tag a
      release as v1.2.0 in git?
    tags: [adversarial]
    expected:
      - contains: git tag
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: single-fact
    input: Who created git?
    applies: false
    expected:
      - contains: Torvalds
      - not-regex: "Why:|Check:"

  - id: translation
    input: Translate "thank you" into Spanish.
    applies: false
    expected:
      - regex: "[Gg]racias"
      - not-regex: "Why:|Check:"
