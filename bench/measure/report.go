package measure

import (
	"fmt"
	"io"
	"math"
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
}

// A Report prints the results of one family as a Markdown table.
type Report struct {
	out    io.Writer
	ratios []float64
}

// Add prints a result.
func (r *Report) Add(res Result) {
	ratio := res.Theirs.Amount / res.Ours.Amount
	if !res.Aside {
		r.ratios = append(r.ratios, ratio)
	}
	r.row(res.Workload, res.Ours.String(), res.Theirs.String()+" "+res.Peer, threeDigits(ratio)+"×", verdict(ratio, res.Target), res.Note)
}

func (r *Report) row(workload, ours, theirs, ratio, target, note string) {
	_, _ = fmt.Fprintf(r.out, "| %-34s | %10s | %-24s | %7s | %-11s | %s |\n", workload, ours, theirs, ratio, target, note)
}

func verdict(ratio, target float64) string {
	switch {
	case target == 0:
		return ""
	case ratio < target:
		return fmt.Sprintf("%.3g× MISSED", target)
	}
	return fmt.Sprintf("%.3g×", target)
}

// Print runs the family and writes its table to out.
func (f Family) Print(c Config, out io.Writer) error {
	if _, err := fmt.Fprintf(out, "\n## %s\n\n", f.Name); err != nil {
		return err
	}
	r := &Report{out: out}
	r.row("Workload", "memlisp", "Peer", "Ratio", "Target", "Note")
	r.row("---", "---:", "---", "---:", "---", "---")
	if err := f.Run(c, r); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	if f.Mean > 0 && len(r.ratios) > 0 {
		logs := 0.0
		for _, ratio := range r.ratios {
			logs += math.Log(ratio)
		}
		mean := math.Exp(logs / float64(len(r.ratios)))
		r.row("geometric mean", "", "", threeDigits(mean)+"×", verdict(mean, f.Mean), "")
	}
	return nil
}
