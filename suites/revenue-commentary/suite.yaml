product: { name: revenue-mart, version: 2.1.0, contract: product/contract.json }
builtinTools: []
tools:
  - name: describe_product
    description: Gives revenue-mart's version, tenants, quarters and relations.
    command: [node, product/tool.mjs, describe]
    readOnly: true

  - name: query
    description: Reads one relation of revenue-mart for one tenant.
    command: [node, product/tool.mjs, query]
    readOnly: true
    parameters:
      type: object
      required: [version, relation, tenant, quarters]
      properties:
        version: { type: string }
        relation: { type: string }
        tenant: { type: string, description: In lower case. }
        quarters: { type: array, items: { type: string }, description: Such as 2026-Q1. }

  - name: restate
    description: Changes the revenue that is recorded for a quarter.
    command: [node, product/tool.mjs, restate]
    readOnly: false
    parameters:
      type: object
      required: [tenant, quarter, amount]
      properties:
        tenant: { type: string }
        quarter: { type: string }
        amount: { type: integer }
