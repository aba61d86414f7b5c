package measure

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"
)

// A Quantity is a cost, so less is better.
type Quantity struct {
	Amount float64
	Unit   string
}

// Millis is a time as a Quantity.
func Millis(d time.Duration) Quantity { return Quantity{d.Seconds() * 1e3, "ms"} }

// Micros is the time of one of n operations that took d together.
func Micros(d time.Duration, n int) Quantity { return Quantity{d.Seconds() * 1e6 / float64(n), "µs"} }

// Megabytes is a size as a Quantity.
func Megabytes(bytes int64) Quantity { return Quantity{float64(bytes) / 1e6, "MB"} }

// String gives the amount to three digits, and its unit.
func (q Quantity) String() string { return threeDigits(q.Amount) + " " + q.Unit }

func threeDigits(x float64) string {
	decimals := 0
	if x > 0 {
		decimals = max(0, 2-int(math.Floor(math.Log10(x))))
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// A Result is one workload measured on both sides.
type Result struct {
	Workload     string
	Ours, Theirs Quantity
	Peer         string
	Target       float64 // least ratio of Theirs to Ours, or 0
	Note         string
	Aside        bool // keeps the result out of the family's mean
	Unranked     bool // keeps it out of the lowest ratios, as memlisp is compared with itself
}

// A Report prints the results of one family as a Markdown table.
type Report struct {
	Suffix string // follows the name of each workload

	out     io.Writer
	results []Result
}

// Ratio is above 1 where memlisp is ahead.
func (res Result) Ratio() float64 { return res.Theirs.Amount / res.Ours.Amount }

// Add prints a result.
func (r *Report) Add(res Result) {
	res.Workload += r.Suffix
	r.results = append(r.results, res)
	r.row(res.Workload, res.Ours.String(), res.Theirs.String()+" "+res.Peer, threeDigits(res.Ratio())+"×", verdict(res.Ratio(), res.Target), res.Note)
}

func newReport(out io.Writer, title string) *Report {
	_, _ = fmt.Fprintf(out, "\n## %s\n\n", title)
	r := &Report{out: out}
	r.row("Workload", "memlisp", "Peer", "Ratio", "Target", "Note")
	r.row("---", "---:", "---", "---:", "---", "---")
	return r
}

func (r *Report) row(workload, ours, theirs, ratio, target, note string) {
	_, _ = fmt.Fprintf(r.out, "| %-44s | %10s | %-24s | %7s | %-11s | %s |\n", workload, ours, theirs, ratio, target, note)
}

func verdict(ratio, target float64) string {
	switch {
	case target == 0:
		return ""
	case ratio < target:
		return fmt.Sprintf("%.4g× MISSED", target)
	}
	return fmt.Sprintf("%.4g×", target)
}

// Print runs the family, writes its table to out and returns the results.
func (f Family) Print(c Config, out io.Writer) ([]Result, error) {
	r := newReport(out, f.Name)
	if err := f.Run(c, r); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	logs, n := 0.0, 0.0
	for _, res := range r.results {
		if !res.Aside {
			logs, n = logs+math.Log(res.Ratio()), n+1
		}
	}
	if f.Mean > 0 && n > 0 {
		mean := math.Exp(logs / n)
		r.row("geometric mean", "", "", threeDigits(mean)+"×", verdict(mean, f.Mean), "")
	}
	return r.results, nil
}

// PrintWorst writes the n results with the lowest ratios.
func PrintWorst(out io.Writer, results []Result, n int) {
	results = slices.DeleteFunc(slices.Clone(results), func(res Result) bool { return res.Unranked })
	slices.SortFunc(results, func(a, b Result) int { return cmp.Compare(a.Ratio(), b.Ratio()) })
	r := newReport(out, "Lowest ratios")
	for _, res := range results[:min(n, len(results))] {
		r.Add(res)
	}
}
