"""Give each question its domain, subdomain, level and language."""

from pipeline.cleaning.labels import label_items
from pipeline.stages.stage import Stage

STAGE = Stage("labels", label_items, reads=lambda project: project.settings.labels.model_dump())
