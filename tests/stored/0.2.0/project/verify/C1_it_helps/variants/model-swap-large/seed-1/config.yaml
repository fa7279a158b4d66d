format: 1
claim: "C1"
swap: "large"
changed: {"model": "large"}
parameters: {"model": "large"}
