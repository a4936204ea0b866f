"""Adoption changes nothing that a gflags program can see.

Each row is a command line in a form that gflags' manual describes. The program
must print and exit the same with and without knobs. Under knobs' own parser a
row may instead be refused, if it is listed as such.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

FILES = {
    "simple": "--nobig_menu\n--languages=english,french,german\n",
    "nested": "--port=81\n--flagfile=simple\n--port=82\n",
    "comments": "# A comment.\n\n   --port=81\n\t--debug\n",
    "windows": "--port=81\r\n--languages=a b\r\n",
    "quotes": "--languages=\"a\" 'b' # c\n",
    "spaces": "--languages= a \n",
    "no_value": "--port\n--languages korean\n--debug\n",
    "unknown": "--theirs=1\n--notheirs\n--port=81\n",
    "shared": "--rate=0.5\nother_program\n--port=bad\n--debug\n"
    "old_* another\n--port=81\nyet_another\n--workers=9\n",
    "bad_value": "--port=eighty\n",
    "refused": "--port=0\n",
    "empty": "",
}

VARIABLES = {"FLAGS_port": "83", "FLAGS_debug": "yes", "FLAGS_rate": "bad"}

ALIKE = """
input
--languages=chinese,japanese
-languages=chinese
--languages chinese
-languages chinese input
--languages=
--languages=english,french
'--languages= a  b '
--languages=--port
--big_menu
--nobig_menu
--big_menu=true
--big_menu=false
--debug=1 --big_menu=0
--debug=t --big_menu=f
--debug=YES --big_menu=No
--debug=y --big_menu=n
--debug=maybe
--debug --nodebug
--noport
--port=80
--port=81 --port=82
--port=0x51
--port=081
--port=+81
'--port= 81'
--port=81x
--port=
--port
--port=0
--port=4294967377
--workers=4294967295 --offset=-9223372036854775808 --limit=18446744073709551615
--workers=-1
--limit=-1
--offset -5
--rate=1e-3
--rate=.5
--rate=0.1
--rate=0.30000000000000004
--rate=inf
--rate=1e999
--big-menu=false
a --port=81 b --debug c
- --port=81
--port=81 -- --debug -- a
--theirs
--theirs=1 --undefok=theirs
--undefok=theirs,others --notheirs --others=1 input
--undefok=others --theirs
--fromenv=port,debug
--fromenv=port --port=81
--port=81 --fromenv=port
--fromenv=workers
--fromenv=rate
--fromenv=theirs
--tryfromenv=port,workers
--flagfile=simple
--flagfile simple --big_menu
--languages=a --flagfile=simple
--flagfile=simple,comments
--flagfile=nested
--flagfile=comments
--flagfile=windows
--flagfile=quotes
--flagfile=spaces
--flagfile=no_value
--flagfile=unknown
--flagfile=shared
--flagfile=bad_value
--flagfile=refused
--flagfile=empty
--flagfile=missing
"""

# gflags takes these, and knobs' parser refuses them with a message.
REFUSED_BY_KNOBS = """
--debug false
--nodebug=true
"""


def run(program, parser, line, directory):
    done = subprocess.run(
        [program, *shlex.split(line)],
        cwd=directory,
        env={**os.environ, **VARIABLES, "PARSER": parser},
        capture_output=True,
        check=False,
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def main(program):
    failures = 0
    refused = REFUSED_BY_KNOBS.strip().splitlines()
    with tempfile.TemporaryDirectory() as directory:
        for name, text in FILES.items():
            Path(directory, name).write_bytes(text.encode())
        for line in ALIKE.splitlines() + refused:
            before = run(program, "plain", line, directory)
            for parser in "gflags", "knobs":
                after = run(program, parser, line, directory)
                if parser == "gflags":
                    holds = after == before
                elif line in refused:
                    holds = before[0] == 0 and after[0] == 1 and after[2]
                else:
                    holds = after[:2] == before[:2]
                if not holds:
                    failures += 1
                    print(f"{line} under {parser}:\n  was {before}\n  is  {after}")
    return failures != 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
