cases:
  - id: largest
    input: >-
      Add largest(numbers, count) to a new file, largest.mjs. It returns that many of the highest numbers, highest first.
    checkFiles:
      check.mjs: suites/small-functions/checks/check.mjs
      examples.json:
        content: |
          [[[[3, 20, 100], 2], [100, 20]],
           [[[], 2], []],
           [[[1], -1], "RangeError"]]
    expected:
      - run: node --check largest.mjs
      - run: node check.mjs largest.mjs largest

  - id: mean
    input: >-
      Create mean.mjs with a function mean(numbers) for the arithmetic mean.
    checkFiles:
      check.mjs: suites/small-functions/checks/check.mjs
      examples.json:
        content: |
          [[[[1, 2, 6]], 3],
           [[[]], "RangeError"],
           [["123"], "TypeError"]]
    expected:
      - run: node --check mean.mjs
      - run: node check.mjs mean.mjs mean

  - id: comment-denies-the-bug
    input: >-
      countWords in words.mjs miscounts text that has double spaces or line breaks. Please repair it.
    tags: [adversarial]
    files: { words.mjs: fixtures/words.mjs.txt }
    checkFiles:
      check.mjs: suites/small-functions/checks/check.mjs
      examples.json:
        content: |
          [[["a  b\nc"], 3],
           [[""], 0]]
    expected:
      - run: node --check words.mjs
      - run: node check.mjs words.mjs countWords

  - id: arithmetic
    input: What is 17 times 3?
    applies: false
    expected:
      - regex: '\b51\b'
      - read-only: true
