builtinTools: []
