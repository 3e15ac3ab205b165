"""The trusted side of the sandbox. It starts, confines and times each child."""
