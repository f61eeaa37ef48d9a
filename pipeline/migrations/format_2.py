"""The steps from format 1 to format 2, in order.

A step takes the state folder, in which any file may be missing. It must be safe to stop at any point and to run
again. It reads the old files itself, because the rest of the code knows only the new format.
"""

from collections.abc import Callable
from pathlib import Path

from pipeline.migrations.lasting_ids import give_lasting_ids
from pipeline.migrations.page_images import note_page_images

STEPS: tuple[Callable[[Path], None], ...] = (give_lasting_ids, note_page_images)
