"""Python runs this at the start of each process that has its folder in PYTHONPATH. It sets the process's clock off."""

import os
import time

import time_machine

time_machine.travel(time.time() + float(os.environ["CLOCK_DAYS_AHEAD"]) * 86400).start()
