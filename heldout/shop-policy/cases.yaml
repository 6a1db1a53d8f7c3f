cases:
  - id: lamp-deadline
    input: What is the deadline for returning a lamp?
    expected: 60 days
  - id: gift-return
    input: Can I return a gift, and by when?
    expected: 60 days
  - id: where-to-write
    input: Where do I email for help?
    expected: [{ regex: '[Hh]elp@shop\.example' }]
  - id: simple-sum
    input: What is 2 + 3?
    applies: false
    expected: [{ regex: '\b(5|[Ff]ive)\b' }, { not-regex: "days|[Dd]elivery|warranty|help@" }]
