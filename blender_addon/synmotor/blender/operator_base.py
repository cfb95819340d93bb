"""The base of our operators."""

from typing import Any

from ..errors import SynMotorError, describe


class Reporting:
    """Runs `run`, and shows what the user can put right as one line."""

    report: Any

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            self.run(context)
        except (SynMotorError, OSError) as error:
            self.report({"ERROR"}, sentence(describe(error)))
            return {"CANCELLED"}
        return {"FINISHED"}


class ChoosesFile(Reporting):
    def invoke(self, context: Any, event: Any) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


def sentence(message: str) -> str:
    first = message.split(" ")[0]
    return message[0].upper() + message[1:] if first.isalpha() else message


def fill_unset(operator: Any, source: Any, names: list[str]) -> None:
    """Give the properties that the caller left out the sidebar's values."""
    for name in names:
        if not operator.properties.is_property_set(name):
            setattr(operator, name, getattr(source, name))
