# These tests are pytest files, which run the built program.
