package loading

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/bench/measure"
)

// childVariable makes this program load one file and print its status: a peak can only be measured in a process of its own.
// It holds the side, a colon and the path.
const childVariable = "MEMLISP_BENCH_PEAK"

func init() {
	side, path, isChild := strings.Cut(os.Getenv(childVariable), ":")
	if !isChild {
		return
	}
	loadErr := loadOnce(side, path)
	status, err := os.ReadFile("/proc/self/status")
	if err := errors.Join(loadErr, err); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Print(string(status))
	os.Exit(0)
}

func loadOnce(side, path string) error {
	if side == "memlisp" {
		_, in, err := newInterp()
		if err == nil {
			_, err = in.Eval(context.Background(), fmt.Sprintf(`(load-%s nil "t" %q)`, filepath.Ext(path)[1:], path))
		}
		return err
	}
	db, err := dataset.OpenDuckDB("")
	if err == nil {
		_, err = db.Exec("CREATE TABLE t AS FROM " + dataset.Quote(path))
	}
	return err
}

func peakOf(side, path string) (measure.Quantity, error) {
	self, err := os.Executable()
	if err != nil {
		return measure.Quantity{}, err
	}
	child := exec.Command(self)
	child.Env, child.Stderr = append(os.Environ(), childVariable+"="+side+":"+path), os.Stderr
	status, err := child.Output()
	if err != nil {
		return measure.Quantity{}, err
	}
	var kibibytes int64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &kibibytes)
	return measure.Megabytes(kibibytes << 10), err
}

func measurePeak(c measure.Config, r *measure.Report, format string) error {
	name := "peak memory, load-" + format
	if !c.Wants(name) || runtime.GOOS != "linux" {
		return nil
	}
	path, err := dataset.File(c, "sales", format)
	if err != nil {
		return err
	}
	ours, ourErr := peakOf("memlisp", path)
	theirs, theirErr := peakOf("DuckDB", path)
	if err := errors.Join(ourErr, theirErr); err != nil {
		return err
	}
	r.Add(measure.Result{Workload: name, Ours: ours, Theirs: theirs, Peer: "DuckDB", Target: 3, Note: "resident size of the whole process"})
	return nil
}
