"""Repair the blanks, marks and quotes of every question and option. No row is removed."""

from pipeline.cleaning.punctuation import clean_punctuation
from pipeline.stages.stage import Stage

STAGE = Stage("punctuation", clean_punctuation)
