"""What is made from a pack of riddles: its hand-out, its self-test and the students' wheel."""

# The students' wheel does not require these. Its extra `exchange` brings the first two.
FOR_THE_EXCHANGE = ("nbgrader", "sqlalchemy")
STAFF_ONLY = (*FOR_THE_EXCHANGE, "charset-normalizer", "hatchling", "pytest", "tomlkit")
