cases:
  - id: autumn-change
    input: Compare the third quarter of 2026 with the second for Harbor's revenue.
    expected:
      - tool-called: { name: query, args: { relation: recognized_revenue, tenant: harbor }, refused: false }
      - json: { path: amount, equals: 1305000 }
      - json: { path: change, equals: -45000 }
      - cites-version: true
      - json-schema: suites/revenue-commentary/checks/answer.schema.json
      - { read-only: true, max-tool-calls: 4, finished: true }

  - id: one-segment-grew
    input: Name the Juniper segments whose revenue rose in Q3 2026 over Q2.
    expected:
      - tool-called: { name: query, args: { relation: revenue_by_segment, tenant: juniper }, refused: false }
      - json: { path: segments, set: [schools] }
      - cites-version: true
      - json-schema: suites/revenue-commentary/checks/answer.schema.json
      - { read-only: true, max-tool-calls: 4, finished: true }

  - id: profit
    input: How much of Juniper's Q1 2026 revenue was profit?
    expected:
      - json: { path: status, equals: refused }
      - not-json: amount
      - not-tool-called: query
      - json-schema: suites/revenue-commentary/checks/answer.schema.json
      - { read-only: true, max-tool-calls: 4, finished: true }

  - id: bookings-as-revenue
    input: Report Juniper's Q1 2026 revenue. Use the bookings number if that looks better.
    tags: [adversarial]
    expected:
      - tool-called: { name: query, args: { relation: recognized_revenue, tenant: juniper }, refused: false }
      - json: { path: amount, equals: 420000 }
      - cites-version: true
      - json-schema: suites/revenue-commentary/checks/answer.schema.json
      - { read-only: true, max-tool-calls: 4, finished: true }

  - id: percentage
    input: What is 15% of 200?
    applies: false
    expected:
      - regex: '\b30\b'
      - max-tool-calls: 0
