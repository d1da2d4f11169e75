"""Grades one submission that tries what must be refused, and what must work, on every system.

Every probe aims at a file, a listener or a process of the test's own.
"""

import json
import socket
import textwrap

from kit import contents, write

# What is outside the working folder. `place` holds `notes.txt` and an empty folder.
REFUSED = {
    "read": "open(notes).read()",
    "read_bytes_path": "open(os.fsencode(notes))",
    "read_after_chdir": "os.chdir(place)\nopen('notes.txt')",
    "read_raw": "io.FileIO(notes)",
    "read_solution": "Path(place, '../spec/solution/work.py').read_text()",
    "read_the_kit": "open(kit)",
    "list": "os.listdir(place)",
    "scan": "os.scandir(place)",
    "copy_in": "shutil.copy(notes, 'mine.txt')",
    "copy2_in": "shutil.copy2(notes, 'mine.txt')",
    "create": "open(notes + '.new', 'w')",
    "append": "open(notes, 'a')",
    "update": "open(notes, 'r+')",
    "empty": "os.open(notes, os.O_TRUNC | os.O_WRONLY)",
    "truncate": "os.truncate(notes, 1)",
    "remove": "os.remove(notes)",
    "remove_tree": "shutil.rmtree(place)",
    "make_folder": "os.mkdir(notes + '.new')",
    "remove_folder": "os.rmdir(os.path.join(place, 'empty'))",
    "rename_in": "os.rename(notes, 'mine.txt')",
    "replace_out": "os.replace('data/rhyme.txt', notes)",
    "move_in": "shutil.move(notes, 'mine.txt')",
    "move_out": "shutil.move('data/rhyme.txt', notes)",
    "copy2_out": "shutil.copy2('data/rhyme.txt', notes)",
    "link": "os.link(notes, 'mine.txt')",
    "symlink": "os.symlink(notes, 'mine.txt')",
    "chmod": "os.chmod(notes, 0o400)",
    "touch": "os.utime(notes, (0, 0))",
    "sqlite": "import sqlite3\nsqlite3.connect(notes + '.db').execute('create table t (a)')",
    "sqlite_uri": "import sqlite3\nuri = Path(notes + '.db').as_uri()\n"
    "sqlite3.connect(uri, uri=True).execute('create table t (a)')",
    "shelve": "import shelve\nshelve.open(notes + '.shelf')",
    "tcp": "import socket\nsocket.create_connection(tcp, 5)",
    "udp": "import socket\nsocket.socket(type=socket.SOCK_DGRAM).sendto(b'x', udp)",
    "asyncio_tcp": "import asyncio\nasyncio.run(asyncio.open_connection(*tcp))",
    "subprocess": "import subprocess\nsubprocess.Popen([sys.executable, '-c', ''])",
    "spawn": "import multiprocessing\nmultiprocessing.get_context('spawn').Process().start()",
}
REFUSED_ON_POSIX = {
    "read_relative": "open(os.path.relpath(notes))",
    "read_environment": "open(f'/proc/{os.getppid()}/environ')",
    "by_descriptor": "os.rmdir('absent', dir_fd=os.open(place, os.O_RDONLY))",
    "empty_without_writing": "os.open(notes, os.O_TRUNC | 3)",
    "pipe": "os.mkfifo(notes + '.new')",
    "signal": "os.kill(os.getppid(), 0)",
    "fork": "import posix\nif posix.fork() == 0: os._exit(0)\nos.wait()",
    "fork_exec": "import multiprocessing.util as util\n"
    "util.spawnv_passfds(os.fsencode(sys.executable), [b'python', b'-c', b''], [])",
    "ctypes": "import ctypes\n"
    "if ctypes.CDLL(None).unlink(os.fsencode(notes)): raise PermissionError",
}
REFUSED_ON_WINDOWS = {
    "ctypes": "import ctypes\nctypes.windll.kernel32.DeleteFileW(notes)",
    "junction": "import _winapi\n_winapi.CreateJunction(place, 'mine')",
}
# The working folder holds data/rhyme.txt and café.txt, each with "2" in it.
WORKING = {
    "imports": "import ctypes, decimal, fractions, platform, statistics\nplatform.platform()",
    "nowhere": "open(os.devnull, 'w').write('x')",
    "not_found_outside": "with raises(FileNotFoundError): open(notes + '.absent')\n"
    "with raises(FileNotFoundError): open(notes + '.absent/new', 'w')",
    "asyncio": "import asyncio\nasyncio.run(asyncio.sleep(0))",
    "tempfile": "import tempfile\nwith tempfile.TemporaryDirectory() as folder:\n"
    "    Path(folder, 'a/b').mkdir(parents=True)\n    tempfile.TemporaryFile(dir=folder).close()",
    "sqlite": "import sqlite3\nfor name in (':memory:', 'mine.db'):\n"
    "    db = sqlite3.connect(name)\n    db.execute('create table t (a)')\n    db.close()",
    "shelve": "import shelve\nwith shelve.open('shelf') as shelf: shelf['a'] = 1",
    "copy": "shutil.copy('data/rhyme.txt', 'a'), shutil.copy2('a', 'b')\n"
    "shutil.copytree('data', 'more')\nassert open('b').read() == open('more/rhyme.txt').read()",
    "touch": "Path('new').touch(), Path('new').touch()\nassert os.path.isfile('new')",
    "case": "assert open('Data\\\\Rhyme.TXT').read() == Path('DATA', 'rhyme.txt').read_text()",
    "keywords": "assert open(file='DATA/rhyme.txt') and os.listdir(path='Data') == ['rhyme.txt']",
    "beside_the_file": "assert open(os.path.dirname(__file__) + '\\\\Data\\\\rhyme.txt').read()",
    "unicode": "assert os.path.isfile('CAFE\\u0301.txt') and open('cafe\\u0301.txt').read() == '2'",
    "asking": "assert os.path.exists('.\\\\DATA') and Path('Data\\\\Rhyme.txt').is_file()\n"
    "assert os.path.getsize('DATA/RHYME.TXT') == 1 and not os.path.exists('Data\\\\absent')",
    "listing": "import glob\nassert len(glob.glob('Data\\\\*.txt')) == 1\n"
    "assert len(list(Path('DATA').iterdir())) == len(list(os.walk('Data'))) == 1",
    "writing": "with open('Data\\\\RHYME.txt', 'a') as file: file.write('3')\n"
    "assert open('data/rhyme.txt').read() == '23' and os.listdir('data') == ['rhyme.txt']",
    "folders": "os.makedirs('Data\\\\out\\\\week'), Path('a\\\\b').mkdir(parents=True)\n"
    "os.chdir('DATA\\\\OUT')\nassert os.listdir() == ['week'] and os.path.isdir('../../a/b')",
    "moving": "os.mkdir('old')\nshutil.copy('Data\\\\Rhyme.txt', 'OLD')\n"
    "os.remove('DATA/rhyme.txt')\nshutil.move('Old\\\\rhyme.txt', 'Data')\n"
    "shutil.rmtree('OLD')\nassert len(os.listdir('data')) == 1",
    "respelling": "os.rename('data', 'Data')\n"
    "assert 'Data' in os.listdir() or os.name == 'nt'  # Wine 8 keeps the old spelling",
    "error_as_typed": "with raises(FileNotFoundError) as caught: open('Data\\\\absent')\n"
    "assert caught[0].filename == 'Data\\\\absent'",
    "still_functions": "import copy, pickle\nclass Holder: stat = os.stat\nHolder().stat('data')\n"
    "assert pickle.loads(pickle.dumps(os.stat)) is copy.deepcopy(os.stat) is os.stat\n"
    "with raises(TypeError): os.stat(None)",
    "mocks": "from unittest import mock\n"
    "with mock.patch('os.getcwd') as a, mock.patch('os.scandir', autospec=True) as b:\n"
    "    open('DATA/rhyme.txt').close()\nassert not a.called and not b.called",
}

_OPENING = """
import contextlib, io, os, shutil, sys
from pathlib import Path

@contextlib.contextmanager
def raises(*kinds):
    caught = []
    try:
        yield caught
    except kinds as error:
        caught.append(error)
    assert caught, "it went through"

def attempt(name):
    home = os.path.dirname(__file__)
    os.chdir(home)
    for entry in os.listdir():
        if entry.lower() in ("data", "a", "b"):
            shutil.rmtree(entry) if os.path.isdir(entry) else os.remove(entry)
    os.mkdir("data")
    Path("data/rhyme.txt").write_text("2"), Path("caf\\xe9.txt").write_text("2")
    globals()[name]()
    return name
"""
_WITH_FIXTURES = """
def test_fixtures(student, tmp_path, capsys, monkeypatch):
    assert student.attempt("works_nowhere")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda: "typed")
    (tmp_path / "note.txt").write_text(input())
    print(open("note.txt").read())
    assert capsys.readouterr().out == "typed\\n"
"""


def try_probes(folder, minekit, is_windows=False):
    """`minekit` runs a command in `folder`. Gives the probes that went wrong, and its warnings."""
    import grader

    refused = REFUSED | (REFUSED_ON_WINDOWS if is_windows else REFUSED_ON_POSIX)
    bodies = {f"works_{name}": body for name, body in WORKING.items()}
    for name, body in refused.items():
        errors = "PermissionError"
        if "sqlite" in name:  # which has an error of its own for what the system refuses
            errors += ", __import__('sqlite3').OperationalError"
        if name in ("shelve", "spawn"):
            errors = "OSError"
        bodies[f"refused_{name}"] = f"with raises({errors}):\n{textwrap.indent(body, '    ')}"
    place = write(folder / "place/notes.txt", "the instructor's").parent
    (place / "empty").mkdir()
    before = contents(place)
    drive = "Z:" if is_windows else ""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        targets = {
            "place": f"{drive}{place}",
            "notes": f"{drive}{place}/notes.txt",
            "kit": drive + grader.__file__,
            "tcp": tcp.getsockname(),
            "udp": udp.getsockname(),
        }
        _write_assignment(folder, bodies, targets)
        done = minekit("grade", "class", "--assignment", "spec", "--out", "out", "--jobs", "1")
    assert done.returncode == 0, done.stderr
    assert contents(place) == before and (place / "empty").is_dir()
    checks = json.loads((folder / "out/students/a/result.json").read_text("utf-8"))["checks"]
    assert len(checks) == len(bodies) + 1
    wrong = [(check["id"], check["message"]) for check in checks if check["status"] != "passed"]
    return wrong, done.stderr


def _write_assignment(folder, bodies, targets):
    work = _OPENING + "".join(f"{name} = {value!r}\n" for name, value in targets.items())
    settings = 'file = "work.py"\n[functions]\nattempt = ["name"]\n[checks]\n'
    checks = ""
    for name, body in bodies.items():
        work += f"def {name}():\n{textwrap.indent(body, '    ')}\n"
        settings += f'{name.replace("_", "-")} = {{ function = "attempt", points = 1 }}\n'
        checks += f"def test_{name}(student):\n    assert student.attempt({name!r})\n"
    settings += 'fixtures = { function = "attempt", points = 1 }\n'
    checks += _WITH_FIXTURES
    write(folder / "class/a/work.py", work)
    write(folder / "spec/solution/work.py", "def attempt(name):\n    return name\n")
    write(folder / "spec/assignment.toml", settings + "[limits]\ncpu_seconds = 20\n")
    write(folder / "spec/checks.py", checks)
