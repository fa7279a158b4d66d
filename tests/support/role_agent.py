"""A stand-in for an agent or a model, which answers every role of a verification.

Copied into a workspace, this file runs as the `command` back end.
It appends each question to the file `asked`, and takes from behave.json:

- a role's name: the answer to give for that role, or "fail" to crash;
- "strict": reject every swap;
- "fail_audit": the subject whose audit fails, "main" or "variants".
"""

import json
import sys
from pathlib import Path

ROLE_NAMES = {
    "extract",
    "audit",
    "pick",
    "swaps",
    "critique",
    "implement",
    "review",
    "judge",
}


def _implementation(question):
    # The comment makes the file differ once there are findings to mend.
    wrapper = f"exec(open('experiment.py').read())  # {len(question['findings'])}"
    swapped_in = question["swap"]["name"]
    return {
        "command": ["{python}", "{dir}/wrap.py", "{result}", swapped_in],
        "files": {"wrap.py": wrapper},
    }


def reply(role, question, behave):
    if role in behave:
        return behave[role]
    match role:
        case "extract":
            verdict = {"main_experiment_verdict": "supported"}
            return {"verdicts": {claim["id"]: verdict for claim in question["claims"]}}
        case "audit":
            fails = question["subject"] == behave.get("fail_audit")
            checks = {"leakage": {"status": "pass"}}
            return {"overall_verdict": "fail" if fails else "PASS", "checks": checks}
        case "pick":
            return {"picked": [question["claims"][-1]["id"]]}
        case "swaps":
            name = f"idea{len(question['rejected'])}"
            dimensions = question["dimensions"]
            return {"swaps": [{"dimension": each, "name": name} for each in dimensions]}
        case "critique":
            tags = question["swaps"] if behave.get("strict") else []
            return {"rejected": [{"tag": tag, "reason": "too easy"} for tag in tags]}
        case "implement":
            return _implementation(question)
        case "review":
            return {"findings": []}
        case "judge":
            return {"claim_supported": "pass"}


def main():
    request = json.load(sys.stdin)
    with Path("asked").open("a") as log:
        log.write(json.dumps([request["role"], request["question"]]) + "\n")
    behave = json.loads(Path("behave.json").read_text())
    answer = reply(request["role"], request["question"], behave)
    if answer == "fail":
        sys.exit("down")
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
