"""The cache of compiled kernels, tried on a copy of the package that has one tiny kernel."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "roboscout"

TINY = """
from roboscout.config.sizes import OFFSET
from roboscout.frames import MAX_ROBOTS
from roboscout.kernel import inline_kernel, kernel

@inline_kernel
def inner(x):
    return MAX_ROBOTS * x + OFFSET

@kernel
def tiny(x):
    return inner(x)
"""
IMPORT = "from roboscout.behaviors.tiny import tiny\n"

# Starting numba takes a second, so that is done once, and each program runs in a fork.
FORKER = """
import ctypes, json, os, sys, traceback
import numba
numba.njit(lambda: 0)()
for line in sys.stdin:
    folder, programs = json.loads(line)
    for number, program in enumerate(programs):
        if os.fork() == 0:
            if os.getuid() == 0:  # root gives up its right to write to what is read-only
                assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), bytes(24)) == 0
            os.chdir(folder)
            sys.path.insert(0, folder)
            os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
            sys.stdout = sys.stderr = open(f"out/{number}", "w", buffering=1)
            try:
                exec(program)
            except BaseException:
                traceback.print_exc()
            os._exit(0)
    for _ in programs:
        os.wait()
    print(flush=True)
"""


@pytest.fixture(scope="module")
def forker():
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-BPc", FORKER], env=environment, **pipes) as process:
        yield process


class Install:
    def __init__(self, folder, forker):
        self.folder, self.cache, self._forker = folder, folder / "cache", forker
        for part in ("behaviors/", "config/", "cli/", "simulator/"):
            self.write(f"{part}__init__.py", "")
        for path in (PACKAGE / "__init__.py", *PACKAGE.glob("kernel*.py")):
            shutil.copy(path, folder / "roboscout")
        self.write("frames.py", "MAX_ROBOTS = 10")
        self.write("config/sizes.py", "OFFSET = 1")
        self.write("behaviors/tiny.py", TINY)
        (folder / "out").mkdir()

    def write(self, name, text):
        path = self.folder / "roboscout" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run_together(self, *programs):
        """Whether each program said that it compiles, and the rest of what it printed."""
        print(json.dumps([str(self.folder), programs]), file=self._forker.stdin, flush=True)
        assert self._forker.stdout.readline()
        outputs = [(self.folder / "out" / str(number)).read_text().splitlines() for number in range(len(programs))]
        return [
            (any("compiling" in line for line in lines), " ".join(line for line in lines if "compiling" not in line))
            for lines in outputs
        ]

    def run(self, before="", then="print(tiny(2))"):
        return self.run_together(f"{before}\n{IMPORT}{then}")[0]

    def make_read_only(self):
        for path in (self.folder, *self.folder.rglob("*")):
            if "out" not in path.relative_to(self.folder).parts:
                path.chmod(0o500)

    def code_file(self):
        (path,) = self.cache.rglob("tiny.tiny*.nbc")
        return path


@pytest.fixture
def install(tmp_path, forker):
    return Install(tmp_path, forker)


# A program's whole compiler is taken away, so that it can only give an answer from the cache.
NO_COMPILER = "import numba.core.compiler; numba.core.compiler.compile_extra = None"
COMPILED, LOADED = (True, "21"), (False, "21")


def test_the_first_run_says_that_it_compiles_and_the_second_loads(install):
    assert [install.run(), install.run(NO_COMPILER)] == [COMPILED, LOADED]


@pytest.mark.parametrize(
    ("name", "text", "result"),
    [
        ("frames.py", "MAX_ROBOTS = 20", "41"),
        ("config/sizes.py", "OFFSET = 2", "22"),
        ("behaviors/tiny.py", TINY.replace("+ OFFSET", "- OFFSET"), "19"),
    ],
    ids=["top level", "another layer", "a callee"],
)
def test_an_edit_that_keeps_the_files_size_and_time_recompiles(install, name, text, result):
    install.run()
    before = (path := install.folder / "roboscout" / name).stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [install.run(), install.run(NO_COMPILER)] == [(True, result), (False, result)]


@pytest.mark.parametrize("imported", ["import roboscout.frames", IMPORT])
def test_an_edit_while_a_program_runs_leaves_no_stale_kernel(install, imported):
    edit = "import time; time.sleep(0.02); open('roboscout/frames.py', 'w').write('MAX_ROBOTS = 20')"
    assert [install.run(f"{imported}\n{edit}"), install.run()] == [COMPILED, (True, "41")]
    install.write("frames.py", "MAX_ROBOTS = 10")
    assert install.run()[1] == "21"


def test_files_that_no_kernel_can_read_cost_no_recompile(install):
    install.run()
    install.write("cli/new.py", "NEW = 1")
    install.write("simulator/new.py", "NEW = 1")
    (install.folder / "roboscout" / ".#frames.py").symlink_to("an editor's lock")
    assert install.run(NO_COMPILER) == LOADED


def zero_the_code(data):
    start = data.index(b"\x7fELF" if sys.platform == "linux" else b"\xcf\xfa\xed\xfe") + 64
    return data[:start] + bytes(512) + data[start + 512 :]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        (".nbc", zero_the_code),
        (".nbc", lambda data: data[: len(data) // 2]),
        (".nbc", lambda data: b""),
        (".nbi", lambda data: data[:40] + bytes(len(data) - 40)),
        (".nbi", lambda data: b""),
    ],
)
def test_a_damaged_cache_costs_one_recompile(install, suffix, damage):
    install.run()
    for path in install.cache.rglob(f"*{suffix}"):
        path.write_bytes(damage(path.read_bytes()))
    assert [install.run(), install.run(NO_COMPILER)] == [COMPILED, LOADED]


def test_a_read_only_cache_is_read_and_what_it_lacks_is_compiled(install):
    install.run()
    install.make_read_only()
    no_folder = f"{NO_COMPILER}; import tempfile; tempfile.tempdir = '.'"
    assert install.run(no_folder) == LOADED
    assert install.run(then="print(tiny(2), tiny(0.5))") == (True, "21 6.0")


def test_a_damaged_cache_that_is_read_only_is_passed_over(install):
    install.run()
    install.code_file().write_bytes(zero_the_code(install.code_file().read_bytes()))
    install.make_read_only()
    assert install.run() == COMPILED


def test_no_cache_folder_is_no_obstacle(install):
    install.cache.touch()
    assert install.run() == COMPILED


def test_a_full_disk_is_no_obstacle(install):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    assert [install.run(full), install.run(), install.run(NO_COMPILER)] == [COMPILED, COMPILED, LOADED]


@pytest.mark.parametrize("renames", range(2))
def test_a_kill_during_a_write_costs_one_recompile_and_leaves_nothing(install, renames):
    kill = f"left = [os.replace] * {renames}; os.replace = lambda *a: left.pop()(*a) if left else os._exit(9)"
    assert [install.run(kill), install.run(), install.run(NO_COMPILER)] == [(True, ""), COMPILED, LOADED]
    assert sorted(path.suffix for path in install.cache.rglob("*") if path.is_file()) == [".nbc", ".nbi"]


def test_processes_that_compile_at_once_keep_their_signatures_apart(install):
    install.run_together(*(f"{IMPORT}tiny({x})" for x in (2, 0.5, 2, 0.5)))
    both = "print(tiny(2), tiny(0.5))"
    assert install.run(then=both)[1] == "21 6.0"
    assert install.run(NO_COMPILER, both) == (False, "21 6.0")
    assert len(list(install.cache.rglob("*.nbc"))) == 2


def test_the_keys_that_were_used_longest_ago_are_removed(install):
    install.run()
    (own,) = (install.cache / "roboscout").iterdir()
    for number in range(30):
        (old := own.with_name(f"behaviors-{number:016x}")).mkdir()
        os.utime(old, (number, number))
    os.utime(own, (0, 0))
    assert install.run() == LOADED
    kept = {path.name for path in own.parent.iterdir()}
    assert kept == {own.name, *(f"behaviors-{number:016x}" for number in range(23, 30))}


def test_the_users_own_functions_are_cached_where_they_were(install):
    (install.folder / "mine.py").write_text("import numba\n@numba.njit(cache=True)\ndef mine():\n    return 5")
    then = "tiny(2); import mine; print(mine.mine(), mine.mine.stats.cache_path)"
    assert install.run(then=then) == (True, f"5 {install.folder / '__pycache__'}")
    assert not list(install.cache.rglob("*mine*"))


def test_a_cache_is_empty_until_a_kernel_is_saved(install):
    ask = "from roboscout.kernel_cache import is_empty; print(is_empty('behaviors'))"
    assert install.run(ask, f"tiny(2); {ask}") == (True, "True False")


@pytest.mark.parametrize("enabled", [True, False])
def test_compiling_leaves_the_garbage_collector_as_it_was(install, enabled):
    before = f"import gc; gc.{'enable' if enabled else 'disable'}()"
    assert install.run(before, "tiny(2); print(gc.isenabled())") == (True, str(enabled))


AFTER_WARMING_UP = """
import numpy as np
from roboscout import Recognizer, kernel_cache
from tests import damage
from tests.scenes import ATTACK

recognizer = Recognizer()
recognizer.warm_up()
find = kernel_cache._find
kernel_cache._find = lambda part, key, name: print(name) or find(part, key, name)
for harm in (*damage.HARMLESS, *damage.NAMED):
    for frame in harm(ATTACK.frames(20), np.random.default_rng(0)):
        recognizer.update(frame)
    recognizer.beliefs("default"), recognizer.status(), recognizer.finish()
"""


def test_no_kind_of_feed_needs_a_kernel_that_warming_up_has_not_loaded():
    """Compiling it would hold up all of a daemon's streams for seconds."""
    assert subprocess.check_output([sys.executable, "-c", AFTER_WARMING_UP], cwd=PACKAGE.parent, text=True) == ""
