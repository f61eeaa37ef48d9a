"""How much the file readers take. Past a limit, a row goes to the ledger and a file is refused."""

MAX_QUESTION_CHARS = 50_000  # with its passage
MAX_OPTION_CHARS = 10_000
MAX_LABEL_CHARS = 2_000  # an id, a subject, a level or an address
MAX_OPTIONS = 26

MAX_FILE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 500_000_000  # the XML of one XLSX file, which is read a row at a time
MAX_PART_BYTES = 100_000_000  # XML that is read whole, such as the text of a DOCX file
MAX_PACKING_RATIO = 200  # of a part over SMALL_PART_BYTES; real ones reach about 50
SMALL_PART_BYTES = 5_000_000
MAX_NESTING = 32  # of JSON, and of equations in Word
MAX_DOCUMENT_NESTING = 100  # of tables, lists and groups in DOCX, ODT and RTF
MAX_PARQUET_ROWS = 5_000_000
MAX_COLUMNS = 1_000
MAX_TITLE_ROWS = 50  # above a table's header
MAX_MERGED_CELLS = 10_000_000  # of one worksheet
