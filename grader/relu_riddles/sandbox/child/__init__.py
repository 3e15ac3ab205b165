"""The untrusted side of the sandbox. It shares a process with student code, which may change it."""
