#!/usr/bin/env bash
# Installs Spark and checks scan.py on two executors of this machine.
# It needs Linux, Go, Java 17 and micromamba.
#
#   check.sh [check ...]   some of: revenue average top-ten killed missing damaged
#
# SPARK_PREFIX is the folder that Spark is installed in.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
prefix=${SPARK_PREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/memlisp/pyspark-4.1}
[[ -x $prefix/bin/spark-submit ]] || micromamba create -y -p "$prefix" --override-channels -c conda-forge pyspark=4.1

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go -C "$here/../.." build -o "$work/bin/" ./cmd/memlisp

export PATH=$work/bin:$prefix/bin:$PATH PYSPARK_PYTHON=$prefix/bin/python LC_ALL=C.UTF-8
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 SPARK_SCALA_VERSION=2.13
SPARK_HOME=$("$PYSPARK_PYTHON" -c 'import pyspark; print(pyspark.__path__[0])')
export SPARK_HOME

# Every path has characters that a shell, a glob or a URI would act on.
data="$work/it's \"\$(sales)\" [é] #1*"
mkdir "$data"
cp "$here"/*.scm "$data"
cd "$data"
tee library.scm <revenue.scm >"$work/library.scm" # for a job to load; --files takes a URI
memlisp make-sales.scm
files=(sales-*.parquet)

fail() {
	tail -n 40 "$work/log" >&2 || true
	echo "FAILED: $*" >&2
	exit 1
}

submit() {
	spark-submit --master 'local-cluster[2,1,1024]' --conf spark.ui.enabled=false \
		--conf spark.cores.max=2 --conf spark.scheduler.minRegisteredResourcesRatio=1 --files "$work/library.scm" \
		"$here/scan.py" "$@" >"$work/out" 2>"$work/log"
}

in_one_process() {
	memlisp -e "(define (finish result) result) (load \"$1\")
		(finish (combine neutral (partial (read-parquet \"sales-*.parquet\"))))"
}

expect_answer() {
	in_one_process "$1" | diff - "$work/out" || fail "$1: Spark and one process differ"
}

same_answers() {
	submit "$1" "${files[@]}" || fail "$1 failed on Spark"
	expect_answer "$1"
	printf '%s\n' "${files[@]}" | memlisp -map "$1" | memlisp -reduce "$1" | diff - "$work/out" ||
		fail "$1: Spark and the pipe differ"
	[[ $(grep -o 'Finished task.*(executor [0-9]*)' "$work/log" | grep -o 'executor [0-9]*' | sort -u | wc -l) == 2 ]] ||
		fail "$1 did not run on two executors"
	cat "$work/out"
}

# Prints the id of the executor above a process, which must descend from this script.
executor_of() {
	local pid=$1 executor=
	while [[ $pid != "$$" ]]; do
		((pid > 1)) || fail "process $1 is not one of ours"
		if grep -qa CoarseGrainedExecutorBackend "/proc/$pid/cmdline"; then executor=$pid; fi
		pid=$(awk '/^PPid:/ { print $2 }' "/proc/$pid/status")
	done
	echo "${executor:?}"
}

# Two tasks stop inside partial, reading a named pipe. One loses its memlisp, the other its executor too.
killed() {
	mkfifo "$work"/hold-{worker,executor}
	cat >"$work/wrapper" <<-END
		#!/bin/sh
		for victim in worker executor; do
			if mkdir "$work/\$victim" 2>/dev/null; then
				echo \$\$ >"$work/\$victim/pid"
				export HOLD="$work/hold-\$victim"
				break
			fi
		done
		exec "$work/bin/memlisp" "\$@"
	END
	chmod +x "$work/wrapper"
	cat >held.scm <<-END
		(load "library.scm")
		(print "this is no part of the result")
		(define whole-partial partial)
		(define (partial sales)
		  (let ((result (whole-partial sales)) (hold (get-environment-variable "HOLD")))
		    (when hold (call-with-input-file hold read-line))
		    result))
	END
	submit --binary "$work/wrapper" held.scm "${files[@]}" &
	local spark=$! victim pid executor
	for victim in worker executor; do
		# Opening the pipe returns once the task has opened it. It stays open until the task has ended.
		timeout 180 sh -c 'exec 3>"$1"; echo; exec sleep 180' - "$work/hold-$victim" >"$work/waiting-$victim" &
		local holder=$!
		until [[ -s $work/waiting-$victim ]]; do
			kill -0 "$holder" || fail "no task reached partial"
			sleep 0.2
		done
		pid=$(<"$work/$victim/pid")
		executor=$(executor_of "$pid")
		if [[ $victim == executor ]]; then kill -KILL "$executor"; fi
		kill -KILL "$pid" || [[ $victim == executor ]]
		kill "$holder"
	done
	wait "$spark" || fail "the job did not survive"
	grep -q 'memlisp -map failed: .*sales-' "$work/log" || fail "Spark did not see the worker end"
	grep -q 'Lost executor' "$work/log" || fail "Spark did not see the executor end"
	expect_answer revenue.scm
	cat "$work/out"
}

fails_naming() {
	if submit revenue.scm "${files[@]:0:3}" "$1" "${files[@]:3}"; then fail "$1 did not fail the job"; fi
	[[ ! -s $work/out ]] || fail "a failed job printed $(<"$work/out")"
	grep '^scan.py: ' "$work/log" | grep -F "$1" || fail "the error does not name $1"
}

(($#)) || set -- revenue average top-ten killed missing damaged
for check; do
	echo "== $check (at ${SECONDS}s)"
	case $check in
	revenue | average | top-ten) same_answers "$check.scm" ;;
	killed) killed ;;
	missing) fails_naming 'sales-0[1].parquet' ;; # as a glob, it would match a file
	damaged)
		head -c -100 sales-01.parquet >damaged.parquet
		fails_naming damaged.parquet
		;;
	*) fail "there is no check called $check" ;;
	esac
done
echo "== passed (at ${SECONDS}s)"
