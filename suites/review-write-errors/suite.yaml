builtinTools: [files]
