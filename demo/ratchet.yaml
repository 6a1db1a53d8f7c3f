# A small model that runs on this machine. It cannot be relied on to load a skill, so the skill is in its prompt.
agent:
  provider: local
  model: HuggingFaceTB/SmolLM2-360M-Instruct
  loading: inline
  temperature: 0
  maxTokens: 32
repeats: 2
