"""Strip question numbers and option labels, then drop or hold what cannot be asked as written."""

from pipeline.cleaning.structure import check_structure
from pipeline.stages.stage import Stage

STAGE = Stage("structure", check_structure)
