"""Which models read a project's pages."""

from pipeline.models.model import Model
from pipeline.pages.stored_replies import Store
from pipeline.project import Project


def list_page_models(project: Project) -> list[Model]:
    """The project's model, and then its fallback model if it has one."""
    ocr = project.settings.ocr
    first = Model(Store(project).model, ocr.base_url, ocr.effort, ocr.model_args)
    return [first, Model(*ocr.find_service(ocr.fallback_model))] if ocr.fallback_model else [first]
