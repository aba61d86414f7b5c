package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A pipeDir is a folder with the example jobs, in which a test runs the command.
type pipeDir struct {
	*testing.T
	dir string
}

func newPipeDir(t *testing.T) pipeDir {
	t.Parallel()
	d := pipeDir{t, t.TempDir()}
	if err := os.CopyFS(d.dir, os.DirFS("../../examples/spark")); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d pipeDir) write(name, text string) {
	if err := os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600); err != nil {
		d.Fatal(err)
	}
}

func (d pipeDir) command(input string, args ...string) (*exec.Cmd, *strings.Builder) {
	cmd, stderr := exec.CommandContext(d.Context(), "memlisp", args...), new(strings.Builder)
	cmd.Dir, cmd.Stdin, cmd.Stderr = d.dir, strings.NewReader(input), stderr
	return cmd, stderr
}

func (d pipeDir) run(input string, args ...string) string {
	d.Helper()
	cmd, stderr := d.command(input, args...)
	out, err := cmd.Output()
	if err != nil {
		d.Fatalf("%v: %v\n%s", args, err, stderr)
	}
	return string(out)
}

func (d pipeDir) refuses(lines, job, cause string) {
	d.Helper()
	cmd, stderr := d.command(lines, "-reduce", job)
	if out, _ := cmd.Output(); cmd.ProcessState.ExitCode() != exitError || len(out) > 0 || !strings.Contains(stderr.String(), cause) {
		d.Errorf("%q gave %v, %q and %q; want an error with %q", lines, cmd.ProcessState, out, stderr, cause)
	}
}

// exampleAnswers computes in Go what the example jobs print, word for word.
func exampleAnswers() map[string]string {
	type sale struct {
		id     int
		region string
		total  float64
	}
	text := func(x float64) string {
		if x == float64(int(x)) {
			return fmt.Sprintf("%.1f", x)
		}
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	sales, revenue, prices := make([]sale, 16*5000), map[string]float64{}, 0.0
	for id := range sales {
		price := float64(id*7919%4001) / 4
		sales[id] = sale{id, []string{"north", "east", "south", "west", "west"}[id*id*id%5], float64(1+id%9) * price}
		revenue[sales[id].region] += sales[id].total
		prices += price
	}
	var sums []string
	for _, region := range []string{"north", "east", "west", "south"} {
		sums = append(sums, fmt.Sprintf("(%q . %s)", region, text(revenue[region])))
	}
	top := []string{"id region total int string float ───── ────── ───────"}
	slices.SortStableFunc(sales, func(a, b sale) int { return cmp.Compare(b.total, a.total) })
	for _, s := range sales[:10] {
		top = append(top, fmt.Sprintf("%d %s %s", s.id, s.region, text(s.total)))
	}
	return map[string]string{
		"revenue.scm": "#hash(" + strings.Join(sums, " ") + ")",
		"average.scm": text(prices / float64(len(sales))),
		"top-ten.scm": strings.Join(top, " ") + " 10 rows",
	}
}

func TestExampleJobs(t *testing.T) {
	d := newPipeDir(t)
	d.run("", "make-sales.scm")
	var paths []string
	for i := range 16 {
		paths = append(paths, fmt.Sprintf("sales-%02d.parquet\n", i+1))
	}
	for job, want := range exampleAnswers() {
		mapped := func(paths []string) string { return d.run(strings.Join(paths, ""), "-map", job) }
		for how, got := range map[string]string{
			"in one process": d.run("", "-e", fmt.Sprintf(
				`(define (finish x) x) (load %q) (finish (combine neutral (partial (read-parquet "sales-*.parquet"))))`, job)),
			"through the pipe":   d.run(mapped(paths), "-reduce", job),
			"from several -maps": d.run(mapped(paths[:1])+mapped(nil)+mapped(paths[1:]), "-reduce", job),
		} {
			if got := strings.Join(strings.Fields(got), " "); got != want {
				t.Errorf("%s %s: got\n%s\nwant\n%s", job, how, got, want)
			}
		}
	}
}

const sumJob = `(define (partial t) (apply + (column t 'n))) (define combine +) (define neutral 0)`

func TestReduceNeedsEveryLineWholeAndInOrder(t *testing.T) {
	d := newPipeDir(t)
	d.write("sum.scm", sumJob)
	d.write("other.scm", sumJob+"(define neutral 1)")
	d.write("a.csv", "n\n1\n")
	whole := d.run("a.csv\na.csv\na.csv\n", "-map", "sum.scm")
	if got := d.run("\ufeff"+strings.ReplaceAll(whole, "\n", "\r\n")+"\r\n", "-reduce", "sum.scm"); got != "3\n" {
		t.Errorf("got %q from lines that an editor saved, want 3", got)
	}
	line := strings.SplitAfter(whole, "\n")
	d.refuses("", "sum.scm", "no partial result")
	d.refuses(line[0]+line[1], "sum.scm", "only 2 of 3")
	d.refuses(line[0]+line[1]+whole, "sum.scm", "expected result 3 of 3, got 1 of 3")
	d.refuses(line[1]+line[2], "sum.scm", "expected result 1 of 3")
	d.refuses(line[0]+line[2]+line[1], "sum.scm", "expected result 2 of 3")
	d.refuses(line[0]+whole, "sum.scm", "expected result 2 of 3")
	d.refuses(whole[:len(whole)-20], "sum.scm", "cut short")
	d.refuses("a.csv\n", "sum.scm", "not a line that -map prints")
	d.refuses(whole, "other.scm", "another job")
}

func TestKilledMapFailsTheReduce(t *testing.T) {
	d := newPipeDir(t)
	d.write("sum.scm", sumJob+`(define (partial t) (if (equal? (column t 'n) '(1)) 1 (begin (print "working") (let spin () (spin)))))`)
	d.write("a.csv", "n\n1\n")
	d.write("b.csv", "n\n2\n")
	var printed strings.Builder
	worker, _ := d.command("b.csv\n", "-map", "sum.scm")
	worker.Stdout, worker.Stderr = &printed, nil
	stderr, err := worker.StderrPipe()
	if err = cmp.Or(err, worker.Start()); err != nil {
		t.Fatal(err)
	}
	if said, err := bufio.NewReader(stderr).ReadString('\n'); said != "working\n" {
		t.Fatal(said, err)
	}
	if err := worker.Process.Kill(); err != nil || worker.Wait() == nil {
		t.Fatal("the worker was not killed: ", err)
	}
	finished := d.run("a.csv\n", "-map", "sum.scm")
	d.refuses(finished+printed.String(), "sum.scm", `did not finish "b.csv"`)
	d.refuses(printed.String()+finished, "sum.scm", `"b.csv" is cut short`)
}

func FuzzChangedLinesAreRefused(f *testing.F) {
	p := partial{head{2, 3, "a\t\"b\"  \xff.csv"}, "0123", map[string]string{"n\t": "int"}, []byte{3, 2}}
	tail, err := p.tail()
	if err != nil {
		f.Fatal(err)
	}
	line := strings.TrimSuffix(p.String()+tail, "\n")
	f.Add(line)
	for i := range len(line) {
		f.Add(line[:i])
		f.Add(line[:i] + string([]byte{line[i] ^ 1}) + line[i+1:])
	}
	f.Fuzz(func(t *testing.T, changed string) {
		if got, err := parsePartial(changed); (err == nil) != (changed == line) || err == nil && got.head != p.head {
			t.Errorf("%q gave %v and the error %v", changed, got.head, err)
		}
	})
}
