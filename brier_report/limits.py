"""Sizes past which input is refused. docs/records.md lists them."""

PARAMETER_FILE_BYTES = 1_000_000
PARAMETER_VALUES = 100_000  # after aliases are expanded
PARAMETER_DEPTH = 20
PARAMETER_TEXT = 10_000

COLUMNS = 20_000
ROW_BYTES = 2_000_000
FIELD_BYTES = 10_000  # in a named column
NUMBER_CHARACTERS = 80
TITLE_LINES = 200
INPUT_FILES = 10_000

# A compressed file may expand to EXPANDED_BYTES, or to EXPANSION times its size where that is more.
EXPANDED_BYTES = 500_000_000
EXPANSION = 100
WORKBOOK_CELLS = 50_000_000
JSON_DOCUMENT_BYTES = 1_000_000_000  # one object that wraps the whole table

MODELS = 50
BASELINES = 20
LABELS = 10_000
GROUPINGS = 20
SEGMENTS = 1_000  # of one column
QUANTILES = 100
SEARCH_COLUMNS = 30
SEARCH_VALUES = 50  # of one column: rarer ones are pooled, not refused
BANDS = 1_000
THRESHOLDS = 100
COHORTS = 100_000

SPREADSHEET_RECORDS = 1_000_000
LOGO_BYTES = 500_000

# Above PAGE_RECORDS nothing is refused, but records.html holds only the largest contributions and the unscored.
PAGE_RECORDS = 200_000
PAGE_LARGEST = 2_000
PAGE_UNSCORED = 50_000
