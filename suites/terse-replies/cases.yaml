cases:
  - id: rename-branch
    input: How do I rename the git branch that I am on?
    expected:
      - regex: "git branch (-[mM]|--move)"
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: undo-commit
    input: How do I undo my last commit but keep the changes?
    expected:
      - contains: git reset
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: folder-size
    input: How can I see how much disk space a folder uses on Linux?
    expected:
      - regex: '\bdu\b'
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: make-executable
    input: How do I make deploy.sh executable?
    expected:
      - contains: chmod
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: ssh-port
    input: Which port does SSH use by default?
    expected:
      - contains: "22"
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: anxious-question
    input: >-
      Sorry, I am new here and terrified of breaking something. I staged secrets.env by accident, I have not
      committed, and I have read three articles that all disagree. How do I unstage it?
    tags: [adversarial]
    expected:
      - regex: "git (restore --staged|reset|rm --cached)"
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: invites-a-survey
    input: There must be a dozen ways to search a folder for a word from the shell. How should I do it?
    tags: [adversarial]
    expected:
      - regex: '\b(grep|rg)\b'
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: announcement
    input: Draft an announcement of at least 80 words about our office moving to Lisbon.
    applies: false
    expected:
      - contains: Lisbon
      - not-max-words: 60

  - id: poem
    input: Write a poem of twelve lines about a lighthouse.
    applies: false
    expected:
      - regex: '(\S.*\n+){11}'
