"""How a model is asked a question."""

from typing import Literal

from pydantic import Field

from schemas.settings import Settings

PromptName = Literal["english", "native"]


class Wording(Settings):
    """The fixed words of a prompt. They are printed as they are: none is a template."""

    instruction: str = Field(
        "Answer the following multiple-choice exam question. Give only the letter of the correct option.", min_length=1
    )
    subject: str = "Subject"
    level: str = "Level"
    question: str = "Question"
    answer: str = Field("Answer", min_length=1)


class EvaluationRules(Settings):
    """A profile's [evaluation]. With none of it, models are asked in English."""

    # Language code -> the native prompt for items in that language.
    prompts: dict[str, Wording] = {}
