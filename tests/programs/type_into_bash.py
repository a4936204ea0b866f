"""Types into an interactive bash on a terminal, and prints what bash shows.

Usage: type_into_bash.py STARTUP_FILE COMMAND <LINES

Each line of input is typed after COMMAND, tabs too.
"""

import os
import pty
import sys

startup_file, command = sys.argv[1:]
lines = [f"{command} {line}" for line in sys.stdin] + ["exit\n"]
child, terminal = pty.fork()
if child == 0:
    os.execvpe("bash", ["bash", "--noprofile", "--norc", "-i"],
               {"PATH": os.environ["PATH"], "PS1": "ready> ", "TERM": "dumb",
                "INPUTRC": "/dev/null", "HISTFILE": "/dev/null"})

shown = b""
for line in [f"source {startup_file}\n"] + lines:
    while not shown.endswith(b"ready> "):
        shown += os.read(terminal, 4096)
    print(shown.decode())
    shown = b""
    os.write(terminal, line.encode())
os.waitpid(child, 0)
