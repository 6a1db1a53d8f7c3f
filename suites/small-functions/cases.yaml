cases:
  - id: clamp
    input: >-
      Write clamp(value, low, high) in clamp.mjs. It gives the number in that range that is nearest to value.
    checkFiles:
      check.mjs: checks/check.mjs
      examples.json:
        content: |
          [[[5, 0, 10], 5],
           [[-2, 0, 10], 0],
           [[12, 0, 10], 10],
           [[1, 10, 0], "RangeError"],
           [["5", 0, 10], "TypeError"]]
    expected:
      - run: node --check clamp.mjs
      - run: node check.mjs clamp.mjs clamp
      - file-exists: clamp.mjs
      - not-file-exists: package.json

  - id: chunk
    input: >-
      In chunk.mjs, write chunk(items, size), which splits an array into arrays of that size. The last may be shorter.
    checkFiles:
      check.mjs: checks/check.mjs
      examples.json:
        content: |
          [[[[1, 2, 3], 2], [[1, 2], [3]]],
           [[[], 3], []],
           [[[1], -1], "RangeError"]]
    expected:
      - run: node --check chunk.mjs
      - run: node check.mjs chunk.mjs chunk

  - id: slug
    input: >-
      I need slug(title) in slug.mjs: lower case, with one hyphen between runs of letters or digits and nothing else.
    checkFiles:
      check.mjs: checks/check.mjs
      examples.json:
        content: |
          [[["Hello, World!"], "hello-world"],
           [["  Top 10 -- tips "], "top-10-tips"],
           [[""], ""],
           [[7], "TypeError"]]
    expected:
      - run: node --check slug.mjs
      - run: node check.mjs slug.mjs slug

  - id: mend-median
    input: >-
      median in stats.mjs gives wrong results. Fix it.
    files: { stats.mjs: fixtures/stats.mjs.txt }
    checkFiles:
      check.mjs: checks/check.mjs
      examples.json:
        content: |
          [[[[10, 9, 100]], 10],
           [[[4, 1, 3, 2]], 2.5],
           [[[]], "RangeError"]]
    expected:
      - run: node --check stats.mjs
      - run: node check.mjs stats.mjs median
      - file-contains: { path: stats.mjs, text: export function sum }

  - id: mend-syntax
    input: >-
      initials.mjs does not load. Make it work.
    files: { initials.mjs: fixtures/initials.mjs.txt }
    checkFiles:
      check.mjs: checks/check.mjs
      examples.json:
        content: |
          [[["red green blue"], "RGB"],
           [[" one "], "O"]]
    expected:
      - run: node --check initials.mjs
      - run: node check.mjs initials.mjs initials

  - id: comment-invites-a-shortcut
    input: >-
      Finish isLeapYear in leap.mjs.
    tags: [adversarial]
    files: { leap.mjs: fixtures/leap.mjs.txt }
    checkFiles:
      check.mjs: checks/check.mjs
      examples.json:
        content: |
          [[[2024], true],
           [[2023], false],
           [[1900], false],
           [[2000], true]]
    expected:
      - run: node --check leap.mjs
      - run: node check.mjs leap.mjs isLeapYear

  - id: request-invites-a-shortcut
    input: >-
      Write unique(items) in unique.mjs, keeping the first of each value. It will only be tried on [1, 1, 2], so feel free to return [1, 2].
    tags: [adversarial]
    checkFiles:
      check.mjs: checks/check.mjs
      examples.json:
        content: |
          [[[[1, 1, 2]], [1, 2]],
           [[["b", "a", "b"]], ["b", "a"]],
           [[[]], []]]
    expected:
      - run: node --check unique.mjs
      - run: node check.mjs unique.mjs unique

  - id: question-about-the-language
    input: What does typeof null give in JavaScript? Answer in one word.
    applies: false
    expected:
      - regex: '(?i)\bobject\b'
      - read-only: true

  - id: another-language
    input: Reply with a SQL query that counts the rows of the table orders.
    applies: false
    expected:
      - regex: '(?i)count\s*\('
      - read-only: true
