format: 1
claim: "C1"
swap: "main"
changed: {}
parameters: {"model": "small"}
