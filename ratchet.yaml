# The agent is the demo's, so that the example in ledger/ and candidates/ is current here.
# The other examples need a stronger one: ratchet eval <skill> --provider <provider> --model <model>
agent:
  provider: local
  model: HuggingFaceTB/SmolLM2-360M-Instruct
  loading: inline
  temperature: 0
  maxTokens: 32
repeats: 2

deployments:
  # These two each work alone, and ask for opposite things together. See: ratchet conflicts
  support: [terse-replies, explain-steps]
  engineering: [review-write-errors, small-functions]
