"""Repair the characters of every question and option. No row is removed."""

from pipeline.cleaning.characters import clean_characters
from pipeline.stages.stage import Stage

STAGE = Stage("characters", clean_characters)
