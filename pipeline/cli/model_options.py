"""The options that `imtihan check` and `imtihan eval` share."""

from typing import Annotated, Literal

import typer

BaseUrl = Annotated[str | None, typer.Option(help="An OpenAI-compatible service. Its key comes from IMTIHAN_API_KEY.")]
MaxCost = Annotated[float | None, typer.Option(min=0, help="The most US dollars for this run.")]
Concurrency = Annotated[int, typer.Option(min=1, max=64, help="Calls to a service at one time.")]
# The same as schemas.models.Effort, which would load pydantic on every start.
EffortOption = Annotated[
    Literal["low", "medium", "high", "xhigh", "max"] | None, typer.Option(help="How much the model may think.")
]
