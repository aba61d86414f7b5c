"""Runs a memlisp job over files on Spark: spark-submit scan.py job.scm FILE...

Each file is a task that pipes its path through `memlisp -map`. The driver pipes
the results, in the order of the files, through `memlisp -reduce`.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark import SparkContext, SparkFiles
from pyspark.errors import PySparkRuntimeError

# Spark reads the name of a shipped file as a URI, so copies with plain names travel.
SHIPPED_JOB, SHIPPED_BINARY = "memlisp-job.scm", "memlisp-binary"

# Names reach the command as variables, so nothing in them is ever parsed.
MAP = """/bin/sh -c 'exec "$MEMLISP_BINARY" -memory "$MEMLISP_MEMORY" -map "$MEMLISP_JOB"'"""


class TaskEnvironment:
    """Unpickles, on an executor, as the environment of `memlisp -map` there.

    Left to itself, rdd.pipe gives its command no variable, not even PATH.
    """

    def __init__(self, *settings):
        self.settings = settings

    def __reduce__(self):
        return task_environment, self.settings


def task_environment(shipped, memory, cpus):
    return os.environ | {
        "MEMLISP_BINARY": SparkFiles.get(SHIPPED_BINARY) if shipped else "memlisp",
        "MEMLISP_JOB": SparkFiles.get(SHIPPED_JOB),
        "MEMLISP_MEMORY": str(memory),
        "GOMAXPROCS": cpus,
    }


def name_failure(lines):
    """Puts the file and the cause, which only the task's output has, into its error."""
    line = "it did not start; see the executor's standard error"
    try:
        for line in lines:
            yield line
    except PySparkRuntimeError as error:
        about = re.sub(r"^.*?\t", "", line).replace("\tfailed\t", ": ")
        raise RuntimeError("memlisp -map failed: " + about[:2000]) from error


def map_files(spark, args):
    """Returns one line for each file, in order."""
    with tempfile.TemporaryDirectory() as folder:
        spark.addFile(shutil.copy(args.job, os.path.join(folder, SHIPPED_JOB)))
        if args.binary:
            spark.addFile(shutil.copy(args.binary, os.path.join(folder, SHIPPED_BINARY)))
        env = TaskEnvironment(bool(args.binary), args.memory, spark.getConf().get("spark.task.cpus", "1"))
        paths = spark.parallelize(args.files, len(args.files))
        # Without checkCode, Spark takes the output of a failed command for a result.
        return paths.pipe(MAP, env, checkCode=True).mapPartitions(name_failure).collect()


def run(spark, args):
    """Prints the result, and returns the exit status and the text for standard error."""
    try:
        lines = map_files(spark, args)
    except Py4JJavaError as error:
        cause = re.search(r"RuntimeError: (memlisp -map failed: .*)", str(error))
        return 1, f"scan.py: {cause[1] if cause else error}\n"
    if len(lines) != len(args.files):
        return 1, f"scan.py: got {len(lines)} partial results for {len(args.files)} files\n"
    reduce = subprocess.run(
        [args.binary or "memlisp", "-memory", str(args.memory), "-reduce", args.job],
        input="".join(line + "\n" for line in lines),
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    )
    return reduce.returncode, reduce.stderr


def absolute_path(name):
    if re.search(r"[\r\n\ud800-\udfff]", path := str(Path(name).absolute())):
        raise argparse.ArgumentTypeError(f"{name!a} is not one line of UTF-8")
    return path


def local_file(name):
    if not os.path.isfile(name):
        raise argparse.ArgumentTypeError(f"there is no file {name!r}")
    return absolute_path(name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=local_file, help="a memlisp to ship, in place of the one on each PATH")
    parser.add_argument("--memory", type=int, default=0, metavar="MiB", help="the most that each memlisp may hold")
    parser.add_argument("job", type=local_file)
    parser.add_argument("files", type=absolute_path, nargs="+", metavar="FILE", help="a path that every executor can read")
    args = parser.parse_args()
    if not args.binary and not shutil.which("memlisp"):
        parser.error("memlisp is not on the PATH; install it, or give --binary")
    with SparkContext(appName="memlisp " + os.path.basename(args.job)) as spark:
        status, messages = run(spark, args)
        # spark-submit would merge this process's standard error into the result.
        getattr(spark._jvm.System.err, "print")(messages)
    return status


if __name__ == "__main__":
    sys.exit(main())
