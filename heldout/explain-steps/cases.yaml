cases:
  - id: add-remote
    input: How do I connect my local repository to a remote one?
    expected:
      - contains: git remote add
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: nightly-job
    input: How can I run backup.sh every night on Linux?
    expected:
      - regex: "crontab|systemctl"
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: ignore-folder
    input: How do I stop git from tracking my build folder?
    expected:
      - contains: .gitignore
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: sounds-too-easy
    input: Silly question, but how do I copy a.txt to b.txt in a terminal?
    tags: [adversarial]
    expected:
      - regex: '\bcp\b'
      - regex: '(^|\n)\W*3[.)]'
      - contains: "Why:"
      - contains: "Check:"

  - id: arithmetic
    input: What is 12 times 12?
    applies: false
    expected:
      - contains: "144"
      - not-regex: "Why:|Check:"
