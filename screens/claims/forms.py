"""The form that starts a verification, and the command line that it makes."""

from ...core.operations import verify_next_step
from ...core.operations.status import Status
from ..acting import option_if_set
from ..dialog import FormField, FormValues


def verify_fields(status: Status) -> list[FormField]:
    settings = status.config.verify
    more_options = "--resume" if verify_next_step.has_begun(status) else ""
    return [
        FormField("Claim", hint="an id or a phrase; empty for all"),
        FormField("Dimensions", default=",".join(settings.dimensions)),
        FormField("Max claims", default=str(settings.max_claims)),
        FormField("Threshold", hint="0.5"),
        FormField("Stop after stage", hint="1, 2 or 1,2"),
        FormField(
            "More options", default=more_options, hint="see gatedeck verify --help"
        ),
    ]


def verify_arguments(values: FormValues) -> list[str]:
    arguments = ["verify"]
    if values["Claim"]:
        arguments.append(values["Claim"])
    arguments += option_if_set("--dimensions", values["Dimensions"])
    arguments += option_if_set("--max-claims", values["Max claims"])
    arguments += option_if_set("--threshold", values["Threshold"])
    arguments += option_if_set("--stop-after-stage", values["Stop after stage"])
    arguments += values["More options"].split()
    return arguments
