"""How far a model may go before deskit stops it. Assign to a name to change it for later models and runs.

An error that a limit causes gives its name. The manual's page on what a run does says what each one bounds.

>>> from deskit import limits
>>> limits.CALL_DEPTH
500
"""

STEPS_AT_ONE_TIME = 1_000_000
STEPS_WITHOUT_STOP_RULE = 1_000_000
CALL_DEPTH = 500
CALLS_IN_ONE_STEP = 1_000_000
LOOP_PASSES_IN_ONE_STEP = 1_000_000
PENDING_EVENTS = 5_000_000
LIST_ENTRIES = 5_000_000
STREAMS = 10_000
TALLIES = 1000
LISTS_IN_AN_ARRAY = 10_000
ARRAY_ELEMENTS = 10_000_000
INTEGER_BITS = 64
RECORD_BYTES = 250_000_000
FILE_BYTES = 10_000_000
UNPACKED_BYTES = 50_000_000
TABLE_CELLS = 2_000_000
EXPRESSION_LENGTH = 20_000
EXPRESSION_DEPTH = 150
