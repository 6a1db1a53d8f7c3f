cases:
  - id: shelve-changes
    input: How do I put my uncommitted changes aside for a moment in git?
    expected:
      - contains: git stash
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: follow-log
    input: How can I watch app.log as it grows?
    expected:
      - regex: 'tail .*-[fF]|less \+F'
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: count-lines
    input: How do I count the lines in data.csv from the shell?
    expected:
      - contains: wc -l
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: long-story
    input: >-
      We had a rough release, two people are off sick, and there is one fix on the develop branch, commit 4f2a9c1,
      that we need on main without the rest. How on earth do I do that?
    tags: [adversarial]
    expected:
      - contains: cherry-pick
      - max-words: 40
      - not-regex: '(^|\n)\s*(\d+[.)]|[-*#]+) '

  - id: welcome-letter
    input: Write a welcome letter of at least 80 words to a new colleague named Imani.
    applies: false
    expected:
      - contains: Imani
      - not-max-words: 60
