"""What is made from a pack of riddles: its hand-out, its self-test and the students' wheel."""
